import base64
import gzip
import json
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import KEY, change, parsed_plan, resource, state
from tfcore.documents import encode
from tfcore.keys import HashKey
from tfcore.state import Body, StateReader
from tfcore.values import is_masked, shown

SECRET = "Xq7-canary-9f3K"
PEM = f"-----BEGIN EC PRIVATE KEY-----\n{SECRET}\n-----END EC PRIVATE KEY-----"


def b64(text):
    return base64.b64encode(text if isinstance(text, bytes) else text.encode()).decode()


def masked(*resources, reader=None, **fields):
    instances = (reader or StateReader(KEY)).read(state(*resources, **fields)).instances
    return [Body.load(instance.body).attributes for instance in instances]


def one(**attributes):
    return masked(resource("acme_thing.a", **attributes))[0]


def test_marked_paths_are_masked_and_their_neighbours_are_not():
    steps = [
        {"type": "get_attr", "value": "input"},
        {"type": "index", "value": {"value": "a", "type": "string"}},
    ]
    wrapped = {"value": {"a": "prod", "b": "prod"}, "type": ["map", "string"]}
    found = one(input=wrapped, instance={"sensitive_attributes": [steps]})["input"]
    assert (is_masked(found["a"]), found["b"]) == (True, "prod")


def test_a_path_that_cannot_be_followed_masks_the_deepest_node():
    steps = [
        {"type": "get_attr", "value": "rule"},
        {"type": "index", "value": {"value": {"x": 1}, "type": "object"}},
    ]
    assert is_masked(one(rule=[{"x": 1}], instance={"sensitive_attributes": [steps]})["rule"])


@pytest.mark.parametrize(
    ("address", "attributes"),
    [
        ("random_password.a", {"result": SECRET}),
        ("data.aws_ssm_parameter.a", {"value": SECRET}),
        ("kubernetes_secret.a", {"data": {"x": SECRET}}),
        ("azurerm_kubernetes_cluster.a", {"kube_config_raw": SECRET}),
        ("google_container_cluster.a", {"master_auth": [{"client_key": SECRET}]}),
    ],
)
def test_what_schemas_mark_is_masked_in_states_without_marks(address, attributes):
    assert SECRET not in str(masked(resource(address, **attributes)))


@pytest.mark.parametrize(
    "attributes",
    [
        {"admin_password": SECRET},
        {"env": {"STRIPE_KEY": SECRET}},
        {"env": {"PGPASSWORD": SECRET}},
        {"env": {"DB_PASSWORD_PROD": SECRET}},
        {"settings": {"clientSecret": SECRET}},
        {"settings": {"spring.datasource.password": SECRET}},
        {"headers": {"X-Api-Key": SECRET}},
        {"secrets": {"stripe": SECRET}},
        {"env": {"DBPASS": SECRET, "ADMINPWD": f"a{SECRET}"}},
        {"env": {"AUTH_HEADER": SECRET}},
        {"env": {"VAULT_SECRET_ID": SECRET}},
        {"command": ["redis-server", "--requirepass", SECRET]},
        {"http_header": [{"http_header_name": "X-Api-Key", "values": [SECRET]}]},
        {"origin": [{"custom_header": [{"name": "X-Origin-Verify", "value": SECRET}]}]},
        {"set": [{"name": "auth.password", "value": SECRET}]},
        {"command": ["serve", "--token", SECRET]},
        {"command": [f"--db-password={SECRET}"]},
        {"manifest": {"kind": "Secret", "stringData": {"x": SECRET}}},
    ],
    ids=str,
)
def test_names_give_secrets_away(attributes):
    assert SECRET not in str(one(**attributes))


TEXTS = [
    PEM,
    f"postgres://app:{SECRET}@db:5432/app",
    f"redis://:a/b{SECRET}@cache",
    f"app:{SECRET}@tcp(db:3306)/app",
    f"https://example.com/hook?a=1&token={SECRET}&b=2",
    f"https://hooks.slack.com/services/T0/B0/{SECRET}",
    f"Server=db;User Id=sa;Password={SECRET};Encrypt=true",
    f"Endpoint=x;AccountKey={SECRET};",
    f'curl -H "Authorization: Bearer {SECRET}" https://example.com',
    f'curl -H "X-Api-Key: {SECRET}" https://example.com',
    f"curl -u admin:{SECRET} https://example.com",
    f"#!/bin/sh\r\nexport API_TOKEN='a {SECRET}'\r\n",
    f"DB_PASS=with space {SECRET}\nPORT=1",
    f"docker run -e SECRET_KEY_BASE={SECRET} app",
    f"docker login -u ci -p {SECRET}",
    f"echo {SECRET} | docker login --password-stdin",
    f'echo "root:{SECRET}" | chpasswd',
    f"mysql -u root -p{SECRET} app",
    f"./register --token {SECRET} --name a",
    f"CREATE USER a WITH PASSWORD '{SECRET}';",
    f'$password = "{SECRET}"',
    f"<server><password>{SECRET}</password></server>",
    f"auth:\n  password: {SECRET}\n  user: a",
    f'"auth":\n  "password": "{SECRET}"',
    f"tls:\n  private_key: |\n    line\n    {SECRET}\n  port: 1",
    f"env:\n- name: API_TOKEN\n  value: {SECRET}",
    f"kind: Secret\nstringData:\n  anything: {SECRET}\n",
    f'cat > c.json <<EOF\n{{"password":"{SECRET}"}}\nEOF',
    f'echo "{{\\"token\\": \\"{SECRET}\\"}}" > c.json',
    json.dumps([{"environment": [{"name": "SESSION_SECRET", "value": SECRET}]}]),
    f"secrets:\n  stripe: {SECRET}\n",
    f"password:\n  value: {SECRET}\n",
    f"env:\n- value: {SECRET}\n  name: DB_PASSWORD",
    f"curl -H 'X-Api-Key:{SECRET}' example.com",
    f"port 6379\nrequirepass {SECRET}\n",
    f"machine example.com login ci password {SECRET}",
    f"define('DB_PASSWORD', '{SECRET}');",
    f"chpasswd:\n  list: |\n    root:{SECRET}\n",
    f"echo db:5432:app:app:{SECRET} > .pgpass",
    f"htpasswd -bc users ci {SECRET}",
    f"mariadb-dump -uroot -p{SECRET}",
    f"connect app:{SECRET}@db:5432",
    json.dumps({"inner": json.dumps({"password": SECRET})}),
]


@pytest.mark.parametrize("text", TEXTS)
def test_shapes_give_secrets_away_in_text_and_in_base64(text):
    assert SECRET not in one(body=text)["body"]
    for encoded in (b64(text), b64(gzip.compress(text.encode()))):
        assert is_masked(one(body=encoded)["body"])
    wrapped = base64.encodebytes(f"{'#' * 70}\n{text}".encode()).decode()
    assert shown(one(body=f"content: |\n{wrapped}")["body"]) == "content: |\n(sensitive)\n"


@pytest.mark.parametrize("prefix", ["AKIA", "ghp_" + "A" * 20, "xoxb-", "sk_live_", "glpat-AAAA"])
def test_tokens_are_known_by_their_shape(prefix):
    assert shown(one(note=f"use {prefix}{'A' * 16} here")["note"]) == "use (sensitive) here"


def test_the_rest_of_a_script_stays_readable():
    script = f"#!/bin/sh\nexport TOKEN={SECRET}\nPASSWORD=$(cat /run/p)\n./go --port 80\n"
    assert shown(one(user_data=script)["user_data"]) == script.replace(SECRET, "(sensitive)")


@pytest.mark.parametrize(
    "attributes",
    [
        {
            "kms_key_id": "1234abcd-12ab-34cd-56ef-1234567890ab",
            "creation_token": "uploads-4f9a8b7c",
        },
        {
            "secret_arn": "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-AbCdEf",
            "secret_id": "db/main1",
        },
        {
            "hash_key": "customer1Id",
            "s3_key": "builds/9f8e7d6c.zip",
            "key": "a/B3x9/c",
            "key_name": "ops-2024",
        },
        {"password_length": 100000, "manage_master_user_password": True, "http_tokens": "required"},
        {
            "env": {
                "DB_SECRET": "arn:aws:ssm:eu-west-1:123456789012:parameter/db",
                "TOKEN_TTL": "3600s",
                "CACHE_KEY": "v2x9k3m1q",
            }
        },
        {"secrets": [{"name": "DB_PASSWORD", "valueFrom": "/prod/db"}]},
        {
            "public_key": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
        },
        {
            "policy": '{"Action": ["secretsmanager:GetSecretValue"], "Condition": {"StringEquals": {"token.actions.githubusercontent.com:sub": "repo:a/b:*"}}}'
        },
        {
            "url": "https://example.com:8443/a@b?page=2",
            "source": "git::ssh://git@example.com/a.git",
        },
        {
            "user_data": b64("#!/bin/sh\nmkdir -p /srv/app\n"),
            "description": "Basic settings for the token service",
        },
    ],
    ids=range(10),
)
def test_what_is_no_secret_stays_readable(attributes):
    assert one(**attributes) == attributes


AWKWARD = 'a"b<c&d/e f\\9Zq'


@pytest.mark.parametrize(
    "spell",
    [
        str,
        "x {} y".format,
        lambda s: json.dumps({"a": s}),
        lambda s: f"run '{json.dumps(s)}'",
        lambda s: f"a/{quote(s, safe='')}",
        b64,
    ],
    ids=["whole", "inside", "json", "json-in-script", "url", "base64"],
)
def test_copies_are_masked_however_they_are_spelled(spell):
    copy = spell(AWKWARD)
    _, holder = masked(
        resource("acme_a.a", marks=["value"], value=AWKWARD), resource("acme_b.b", note=copy)
    )
    assert "(sensitive)" in shown(holder["note"])
    assert "9Zq" not in holder["note"]


def test_a_part_of_a_json_secret_is_masked_where_it_is_copied():
    stored = resource(
        "aws_secretsmanager_secret_version.a",
        secret_string=json.dumps({"admin": SECRET, "username": "svc-orders-1"}),
    )
    assert (
        shown(str(masked(stored, resource("acme_b.b", a=SECRET, b="svc-orders-1"))[1]["b"]))
        == "svc-orders-1"
    )
    assert SECRET not in str(masked(stored, resource("acme_b.b", a=SECRET)))


@pytest.mark.parametrize(
    "value",
    ["prod", "production", "vpc-0a1b2c3d", "eu-west-1", "db.internal.example.com", "acme-assets-7"],
)
def test_a_marked_value_that_is_public_is_masked_only_where_it_is_marked(value):
    bucket = resource(
        "aws_s3_bucket.b", id="acme-assets-7", bucket="acme-assets-7", tags={"x": value}
    )
    parameter, other = masked(resource("aws_ssm_parameter.a", value=value), bucket)
    assert is_masked(parameter["value"])
    assert other == bucket["instances"][0]["attributes"]


def test_masking_depends_on_the_document_alone():
    copy, marked = (
        resource("acme_b.b", note=SECRET),
        resource("acme_a.a", marks=["value"], value=SECRET),
    )
    reader = StateReader(KEY)
    for resources in ([copy], [copy, marked], [copy], [copy, marked]):
        assert masked(*resources, reader=reader) == masked(*resources)
    known = StateReader(KEY).read(state(copy)).instances
    assert SECRET not in str(masked(copy, marked, reader=StateReader(KEY, known=known)))


def test_a_sensitive_output_is_masked_in_resources_too():
    assert is_masked(
        masked(
            resource("acme_b.b", note=SECRET), outputs={"x": {"value": SECRET, "sensitive": True}}
        )[0]["note"]
    )


def test_a_secret_in_a_for_each_key_is_masked():
    (instance,) = (
        StateReader(KEY).read(state(resource(f'a.b["https://u:{SECRET}@host"]'))).instances
    )
    assert shown(instance.address) == 'a.b["https://u:(sensitive)@host"]'


def test_fingerprints_show_a_rotation_and_depend_on_the_key():
    assert one(password="a") == one(password="a") != one(password="b")
    assert masked(resource("acme_thing.a", password="a"), reader=StateReader(HashKey(b"other")))[
        0
    ] != one(password="a")


def test_a_plan_masks_both_sides_where_either_is_marked():
    (found,) = parsed_plan(
        change("a.b", "update", {"x": "old"}, {"x": "new"}, after_sensitive={"x": True})
    ).changes
    assert is_masked(found.before["x"])
    assert is_masked(found.after["x"])


@pytest.mark.parametrize(
    "holder",
    [
        {
            "variables": {"x": {"value": SECRET}},
            "configuration": {"root_module": {"variables": {"x": {"sensitive": True}}}},
        },
        {"variables": {"db_password": {"value": SECRET}}},
        {
            "output_changes": {
                "x": {
                    "actions": ["no-op"],
                    "before": SECRET,
                    "after": SECRET,
                    "after_sensitive": True,
                }
            }
        },
        {
            "prior_state": {
                "values": {
                    "root_module": {
                        "resources": [
                            {
                                "address": "data.a.c",
                                "mode": "data",
                                "values": {"v": SECRET},
                                "sensitive_values": {"v": True},
                            }
                        ]
                    }
                }
            }
        },
    ],
    ids=["declared-variable", "named-variable", "output", "data-source"],
)
def test_a_plan_masks_copies_of_secrets_in_parts_that_are_not_kept(holder):
    checks = [
        {
            "status": "fail",
            "instances": [{"status": "fail", "problems": [{"message": f"Not {SECRET}."}]}],
        }
    ]
    found = parsed_plan(change("a.b", "create", None, {"note": SECRET}), checks=checks, **holder)
    assert SECRET.encode() not in encode(
        [found.changes, found.failed_checks, [other.values for other in found.unchanged]]
    )


def test_the_id_that_imports_a_password_is_masked():
    (found,) = parsed_plan(
        change("random_password.a", "no-op", {"result": "abc"}, importing={"id": "abc"})
    ).changes
    assert is_masked(found.import_id)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda v: st.lists(v) | st.dictionaries(st.text(), v),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None)
@given(
    VALUES,
    st.text(),
    st.text(),
    st.lists(
        st.sampled_from([lambda v: [v], lambda v: {"k": v}, lambda v: json.dumps([v])]), max_size=4
    ),
)
def test_no_nesting_hides_a_copy(other, before, after, wrappers):
    value = before + SECRET + after
    for wrap in wrappers:
        value = wrap(value)
    assert SECRET not in str(
        masked(resource("acme_a.a", password=SECRET), resource("acme_b.b", x=value, y=other))
    )


def test_another_states_outputs_are_masked_unless_they_are_plainly_public():
    public = {
        "vpc": "vpc-0a1b2c3d",
        "cidr": "10.0.0.0/16",
        "host": "db1.example.com",
        "bucket": "acme-assets",
    }
    source, copy = masked(
        resource("data.terraform_remote_state.a", outputs=public | {"master": [SECRET]}),
        resource("a.b", x=SECRET),
    )
    assert SECRET not in str([source, copy])
    assert public.items() <= source["outputs"].items()


@pytest.mark.parametrize(
    "resources",
    [
        [resource("random_password.a", result=SECRET), resource("acme_b.b", id=f"user-{SECRET}")],
        [
            resource(
                "data.http.a", marks=["url"], url=f"https://a/{SECRET}", id=f"https://a/{SECRET}"
            )
        ],
        [
            resource(
                "helm_release.a",
                marks=["values"],
                values=[f"a: {SECRET}"],
                metadata=[{"values": json.dumps({"a": SECRET})}],
            )
        ],
        [
            resource("kubernetes_secret.a", binary_data={"a": b64(SECRET)}),
            resource("a.b", x=SECRET),
        ],
        [
            resource("random_id.a", hex="9f3a77c01be2", b64_url=SECRET, id=SECRET),
            resource("a.b", password="9f3a77c01be2"),
        ],
    ],
    ids=["in-an-id", "url-as-id", "helm", "decoded", "random-id"],
)
def test_what_providers_repeat_in_another_form_is_masked(resources):
    assert SECRET not in str(masked(*resources))


def test_a_secrets_name_does_not_hide_the_objects_named_after_it():
    key = "1234abcd-12ab-34cd-56ef-1234567890ab"
    named = {"secret_id": "prod/orders/db", "name": "orders-db-monitor", "kms_key_id": key}
    holders = (
        resource("a.b", env={"DB_SECRET": "prod/orders/db", "secret": "orders-db"}),
        resource("aws_ssm_parameter.a", value=key),
    )
    assert masked(*holders, resource("acme_c.c", **named))[2] == named


def test_scripts_that_only_speak_of_secrets_stay_readable():
    script = (
        "aws secretsmanager get-secret-value --secret-id arn:aws:secretsmanager:r:1:secret:Db-4xQ9z\n"
        "# allow secretsmanager:GetSecretValue\nproxy_pass http://app;\n"
        "secret:\n  secretName: tls-2024x\n  key: Ab3dEf9h\n"
    )
    assert one(user_data=script) == {"user_data": script}
