import csv
import io
import json

import pytest

from tests.builders import resource, state
from tests.drivers import Api

GROUP, BUCKET_ARN, SECRET = "sg-0a1b2c3d", "arn:aws:s3:::Acme-Logs", "Xq7-canary-9f3K"
ARN = "arn:aws:ec2:eu-west-1:111122223333:instance/i-0a1b2c3d"


@pytest.fixture
def estate(bucket, db):
    web = {
        "id": "i-0a1b2c3d",
        "arn": ARN,
        "instance_type": "t3.micro",
        "private_ip": "10.0.0.7",
        "monitoring": False,
        "cpu": [{"cores": 2}],
    }
    first = [
        resource(
            "aws_instance.web",
            **web,
            groups=["sg-ffffffff", GROUP],
            tags={"team": "web", "Name": "front door"},
        ),
        resource(
            "aws_instance.db",
            id="i-9f8e7d6c",
            instance_type="m5.large",
            private_ip="10.0.0.70",
            password=SECRET,
            note=SECRET,
            tags={"team": "data"},
        ),
        resource(
            'aws_iam_policy.a["50%"]', id="p", policy=json.dumps({"Resource": f"{BUCKET_ARN}/*"})
        ),
    ]
    bucket.put(state(*first, resource("aws_vpc.old", id="vpc-0a1b2c3d")))
    bucket.put(state(*first, serial=2))
    owners = (
        resource("aws_security_group.z", id=GROUP),
        resource("data.aws_security_group.z", id=GROUP),
        resource("aws_s3_bucket.z", id="Acme-Logs", arn=BUCKET_ARN),
    )
    bucket.put(state(*owners), "shared/net.tfstate")
    bucket.sync()


@pytest.mark.parametrize(
    ("query", "found"),
    [
        (GROUP, ["aws_security_group.z", "aws_instance.web", "data.aws_security_group.z"]),
        (
            f' "{GROUP.upper()}", ',
            ["aws_security_group.z", "aws_instance.web", "data.aws_security_group.z"],
        ),
        (BUCKET_ARN, ["aws_s3_bucket.z", 'aws_iam_policy.a["50%"]']),
        (ARN, ["aws_instance.web"]),
        ("10.0.0.7", ["aws_instance.web"]),
        ("i-9f8e", ["aws_instance.db"]),
        ('"front door"', ["aws_instance.web"]),
        ('aws_iam_policy.a["50%"]', ['aws_iam_policy.a["50%"]']),
        ("%", ['aws_iam_policy.a["50%"]']),
        ("tag:team", ["aws_instance.db", "aws_instance.web"]),
        (
            "type:aws_instance workspace:prod/* tag:team=web instance_type=t3.*",
            ["aws_instance.web"],
        ),
        (
            "type:aws_s3_* type:aws_security_group is:managed provider:aws",
            ["aws_s3_bucket.z", "aws_security_group.z"],
        ),
        ("account:111122223333 region:eu-*", ["aws_instance.web"]),
        (f"monitoring=false cores=2 groups={GROUP}", ["aws_instance.web"]),
        ("instance_type=t3", []),
        ("private_ip=t3.micro", []),
        ("vpc-0a1b2c3d", []),
        ("type:( address:*[ x=*) '\" \\", []),
    ],
)
def test_queries(query, found, estate, api):
    assert [row["address"] for row in api.items("resources", q=query, limit=2)] == found


@pytest.mark.parametrize(
    "query", [SECRET, SECRET[:6], f"password={SECRET}", "note=Xq*", "*canary*"]
)
def test_a_secret_cannot_be_found(query, estate, api):
    assert api.items("resources", q=query, past=True) == []


def test_the_past_says_until_when(estate, api, admin):
    (found,) = api.items("resources", q="vpc-0a1b2c3d", past=True)
    assert found["until"] == api.items("versions", workspace="prod/app")[0]["modified"]
    assert "No state manages it now" in admin.get("/search/?q=vpc-0a1b2c3d").text


def test_results_and_exports_keep_to_the_viewers_workspaces(estate):
    viewer = Api("viewer", "prod/*")
    assert [row["address"] for row in viewer.items("resources", q=GROUP)] == ["aws_instance.web"]
    exported = json.loads(viewer.get("resources/export", format="json").getvalue())
    assert {row["workspace"] for row in exported} == {"prod/app"}
    assert {row["attributes"].get("password") for row in exported} == {None, "(sensitive)"}


def test_a_spreadsheet_keeps_exported_cells_as_text(bucket, admin):
    ids = ["=cmd()", "+1", "@a", "012345678901", "1e5", "3-4", "plain, too"]
    bucket.put(state(*(resource(f"a.r{n}", id=text) for n, text in enumerate(ids))))
    bucket.sync()
    for path in ("/search/?q=type:a&format=csv", "/history/?format=csv"):
        rows = csv.DictReader(io.StringIO(admin.get(path).getvalue().decode("utf-8-sig")))
        assert {row["object_id"] for row in rows} == {*(f"'{text}" for text in ids[:-1]), ids[-1]}
