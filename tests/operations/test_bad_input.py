import gzip
import json
import random
import resource as limits
import subprocess

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from inventory.models import Source, Version
from inventory.sources import add_location
from inventory.sync import foreground, listing
from tests import mutations
from tests.builders import KEY, change, plan, resource, state
from tests.mutations import LONG, mutated, samples
from tests.pages.test_every_page import crawl
from tests.system.installation import TFPORTAL
from tfcore.addresses import Address
from tfcore.documents import MAX_BYTES
from tfcore.masking import Masker
from tfcore.state import StateReader


def damaged(kind, number):
    originals, chance = samples(kind), random.Random(kind)
    return [mutated(chance.choice(originals), chance) for _ in range(number)]


def sync(folder, *versions):
    source = add_location(Source, str(folder))
    for content in versions:
        (folder / "app.tfstate").write_bytes(content)
        assert listing.poll(source)
        list(foreground.read_all([source]))
    return source.workspaces.get()


@pytest.mark.parametrize("kind", ["states", "plans"])
def test_a_damaged_file_is_read_or_refused(kind):
    assert {mutations.read(kind, data) for data in damaged(kind, 300)} == {True, False}


def test_a_change_of_an_unknown_mode_is_refused_and_not_left_out():
    assert not mutations.read(
        "plans", plan(change("a_b.c", "delete", {}, entry={"mode": "Managed"}))
    )
    assert not mutations.read("states", state(resource("a_b.c") | {"mode": "Managed"}))


def test_a_secret_stays_hidden_whatever_surrounds_it():
    chance, secret = random.Random(1), "ghp_" + "Ab1" * 12
    for _ in range(500):
        value = chance.choice(["", "x=", "a b\n", '"', "\0", "é "]) + secret
        for _ in range(chance.randrange(5)):
            value = chance.choice(
                [[1, value], {"k": value}, {"name": "n", "value": value}, json.dumps([value])]
            )
        assert secret not in str(Masker(KEY).part(value).value)


def test_a_copy_of_a_very_long_secret_is_hidden():
    block = resource("a_b.c", marks=["file"], file=2 * LONG, copy=f"<{2 * LONG}>")
    assert len(StateReader(KEY).read(state(block)).instances[0].body) < 500


def test_damaged_states_become_versions_or_gaps(db, tmp_path):
    workspace = sync(tmp_path, *damaged("states", 40))
    assert set(workspace.versions.values_list("status", flat=True)) == {"read", "gap"}


def test_damaged_plans_are_stored_or_refused(api, tmp_path):
    sync(tmp_path, samples("states")[0])
    codes = {
        api.post("plans", data, workspace=Version.objects.get().workspace_id).status_code
        for data in damaged("plans", 40)
    }
    assert codes <= {200, 201, 400}
    assert codes >= {201, 400}


@pytest.mark.parametrize(
    "block",
    [
        resource(f'a_b.c["{LONG}"]', id="x"),
        resource(f'module.m["{LONG}"].a_b.c', id="x"),
        resource("a_b.c", id=LONG, arn=f"arn:aws:{LONG}", name="😀" * 3000, tags={LONG: LONG}),
        resource('a_b.c["\\u0000"]', id="\0", region="\0", tags={"\0": "\0"}, **{"\0": 1}),
        resource("a_b.c", id=10**30, instance={"schema_version": 10**30, "index_key": 10**30}),
        resource("a_b.c", id=[], arn={}, tags=[1], name=1.5, region=[None], backend=1),
    ],
    ids=["key", "module", "values", "NUL", "numbers", "types"],
)
def test_extreme_values_never_break_a_sync_or_a_push(block, api, tmp_path):
    workspace = sync(tmp_path, state(), state(block, serial=2), state(serial=3))
    assert set(workspace.versions.values_list("status", flat=True)) == {"read"}
    instance = block["instances"][0]
    address = str(
        Address(block.get("module", ""), "managed", "a_b", "c", instance.get("index_key"))
    )
    values = instance["attributes"]
    drift = [change(address, "update", dict.fromkeys(values, "was"), values)]
    sent = plan(change(address, "delete,create", values, values), drift=drift)
    assert api.post("plans", sent, workspace=workspace.pk).status_code == 201


@pytest.mark.parametrize("depth", [98, 150, 5000])
def test_nesting_is_either_refused_or_works_on_every_page(depth, api, admin, tmp_path):
    def nested(document, leaf):
        return document.replace(b'"NESTED"', b'{"a":' * depth + leaf + b"}" * depth)

    block = resource("a_b.c", id="c", deep="NESTED")
    workspace = sync(tmp_path, nested(state(block), b"1"), nested(state(block, serial=2), b"2"))
    assert ("nested" in workspace.error) == (depth > 100)
    sent = plan(change("a_b.c", "update", {"deep": 1}, {"deep": "NESTED"}))
    assert api.post("plans", nested(sent, b"3"), workspace=workspace.pk).status_code == (
        400 if depth > 100 else 201
    )
    assert list(crawl(admin, "/"))


def test_a_posted_file_is_never_spooled(admin, settings, monkeypatch):
    monkeypatch.setattr("django.core.files.temp.NamedTemporaryFile", None)
    upload = SimpleUploadedFile("plan.json", b"x" * (settings.FILE_UPLOAD_MAX_MEMORY_SIZE + 1))
    assert admin.post("/sign-in/", {"plan": upload}).status_code < 400


def capped(command, data=b""):
    """With 1 GiB of memory, and enough processor time for anything but a runaway."""

    def cap():
        limits.setrlimit(limits.RLIMIT_AS, (1 << 30, 1 << 30))
        limits.setrlimit(limits.RLIMIT_CPU, (60, 60))

    return subprocess.run(command, input=data, capture_output=True, preexec_fn=cap)


@pytest.mark.system
def test_a_gzip_bomb_is_refused_under_a_memory_cap():
    bomb = gzip.compress(b" " * (1 << 24)) * (8 * MAX_BYTES >> 24)
    assert b"larger than the limit of 512 MiB" in capped([*TFPORTAL, "review", "-"], bomb).stderr


@pytest.mark.system
@pytest.mark.long
def test_megabyte_strings_that_nearly_fit_a_pattern_do_not_run_away():
    units = ["\n ", "password=", "password=<<A\n", "://a:", "mariadb-", "eyJ-", "?key="]
    texts = [" -p env " + unit * (1_000_000 // len(unit)) for unit in units]
    sent = plan(change("a_b.c", "create", None, {"texts": texts}))
    assert capped([*TFPORTAL, "review", "-", "--format=json"], sent).returncode == 0
