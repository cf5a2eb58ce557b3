from collections import Counter
from datetime import timedelta

import pytest
from botocore.exceptions import ClientError, ReadTimeoutError
from django.utils import timezone

from inventory.models import Source, StoredBody, Version, Workspace
from inventory.naming import workspace_name
from inventory.sources import add_location, remove_source
from inventory.stores import aws as clients
from inventory.sync import foreground, listing, reading
from tests.builders import resource, state
from tests.drivers import STATE_KEY, Bucket

pytestmark = pytest.mark.django_db


def sized(size, serial=None):
    return state(
        resource("aws_vpc.main", id="vpc-0a1b2c3d"),
        resource("aws_ebs_volume.data", id="vol-0a1b2c3d", size=size),
        serial=serial or size,
    )


def current_size(api, bucket):
    (volume,) = api.items("resources", workspace=bucket.state_url(), q="type:aws_ebs_volume")
    return volume["attributes"]["size"]


@pytest.fixture
def calls(aws):
    """Counts the product's S3 calls. `calls.faults` maps an operation to what it raises."""
    counted = Counter()
    counted.faults = {}

    def count(model, params, **_):
        counted[model.name] += 1
        if fault := counted.faults.get(model.name):
            raise fault

    events = clients.client("s3").meta.events
    events.register("before-parameter-build.s3", count)
    yield counted
    events.unregister("before-parameter-build.s3", count)


def refusal(code, status, operation, message=""):
    return ClientError(
        {
            "Error": {"Code": code, "Message": message},
            "ResponseMetadata": {"HTTPStatusCode": status},
        },
        operation,
    )


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("prod/api/terraform.tfstate", "prod/api"),
        ("live/eu-west-1/vpc/tofu.tfstate", "live/eu-west-1/vpc"),
        ("env:/blue/edge/terraform.tfstate", "edge:blue"),
        ("env:/blue/terraform.tfstate", "acme:blue"),
        ("./terraform.tfstate", "acme"),
        ("network.tfstate", "network"),
        ("states/network", "states/network"),
        ("app/terraform.tfstate.d/dev/terraform.tfstate", "app:dev"),
    ],
)
def test_keys_get_readable_names(key, name):
    assert workspace_name("s3://acme", key) == name


def test_the_head_is_browsable_before_any_history_is_read(bucket, api):
    for size in (1, 2, 3):
        bucket.put(sized(size))
    listing.poll(bucket.watch())
    reading.read_batch(bucket.workspace())
    assert (current_size(api, bucket), bucket.workspace().pending_count) == (3, 2)
    assert api.events(bucket.state_url()) == []


def test_only_what_changed_is_stored(bucket):
    for size in range(1, 6):
        bucket.put(sized(size))
    bucket.sync()
    assert StoredBody.objects.count() == 1 + 5


def test_a_quiet_poll_lists_once_and_downloads_nothing(bucket, calls):
    bucket.put(sized(1))
    bucket.put(sized(1), "no-suffix")
    bucket.put(b"some text", "notes")
    bucket.put(b"{}", f"{STATE_KEY}.tflock")
    bucket.sync()
    calls.clear()
    bucket.sync(full=False)
    assert calls == {"ListObjectsV2": 1}
    bucket.put(sized(2))
    bucket.sync(full=False)
    assert calls == {"ListObjectsV2": 2, "ListObjectVersions": 1, "GetObject": 1}


def test_more_versions_than_a_page_holds_arrive_between_polls(bucket):
    bucket.put(sized(1))
    bucket.sync()
    for size in range(2, 26):
        bucket.put(sized(size))
    bucket.sync(full=False)
    assert list(
        bucket.workspace().versions.order_by("seq").values_list("serial", flat=True)
    ) == list(range(1, 26))


def test_the_daily_listing_finds_a_state_that_came_and_went(bucket):
    bucket.sync()
    bucket.put(sized(1))
    bucket.delete()
    bucket.sync(full=False)
    assert not Workspace.objects.exists()
    Source.objects.update(listed_at=timezone.now() - timedelta(hours=25))
    bucket.sync(full=False)
    assert bucket.workspace().deleted


def test_states_are_found_without_a_suffix_and_the_rest_is_counted(bucket):
    for key, content in {
        "network": sized(1),
        "notes": b"text",
        "a/": b"",
        "code.zip": b"PK",
        "x.tfstate.backup": sized(1),
        "dev/a.tfstate": sized(1),
    }.items():
        bucket.put(content, key)
    bucket.watch(exclude="dev/*")
    source = bucket.sync()
    assert [workspace.key for workspace in Workspace.objects.all()] == ["network"]
    assert dict(source.skipped.values_list("key", "reason")) == {
        "notes": "its content is not a state",
        "a/": "it is a folder marker",
        "code.zip": "its file type is not a state's",
        "x.tfstate.backup": "it is a backup copy",
        "dev/a.tfstate": "the source's patterns leave it out",
    }


def test_a_prefix_is_a_folder_and_overlapping_sources_share_no_workspace(bucket):
    for key in ("prod/a.tfstate", "production/b.tfstate"):
        bucket.put(sized(1), key)
    narrow = add_location(Source, f"{bucket.url}/prod/")
    listing.poll(narrow)
    wide = bucket.sync()
    assert dict(Workspace.objects.values_list("key", "source")) == {
        "prod/a.tfstate": narrow.pk,
        "production/b.tfstate": wide.pk,
    }


def test_excluding_a_key_later_does_not_read_as_its_deletion(bucket):
    bucket.put(sized(1))
    bucket.sync()
    bucket.watch(exclude="*")
    bucket.sync()
    assert not bucket.workspace().deleted


@pytest.mark.parametrize("store", ["unversioned", "no-version-listing"])
def test_without_versions_history_is_what_each_poll_saw(store, s3, calls, api):
    bucket = Bucket(s3, versioned=False)
    if store == "no-version-listing":
        calls.faults["ListObjectVersions"] = refusal("NotImplemented", 501, "ListObjectVersions")
    for size, full in ((1, True), (2, False), (3, True)):
        bucket.put(sized(size))
        source = bucket.sync(full)
    bucket.delete()
    bucket.sync(full=False)
    volume = [kind for kind, address in api.events(bucket.state_url()) if "volume" in address]
    assert (volume, source.versioned) == (["added", "updated", "updated", "removed"], False)


def test_a_folder_is_a_source(tmp_path, api):
    source = add_location(Source, str(tmp_path))
    (tmp_path / ".terraform").mkdir()
    (tmp_path / ".terraform/terraform.tfstate").write_text("{}")
    for size in (1, 22):
        (tmp_path / "app.tfstate").write_bytes(sized(size))
        listing.poll(source)
        list(foreground.read_all([source]))
    assert [(w["name"], w["version_count"]) for w in api.items("workspaces")] == [("app", 2)]
    tmp_path.rename(tmp_path.with_name("unmounted"))
    assert not listing.poll(source)
    assert len(api.items("workspaces")) == 1


def test_a_deleted_state_leaves_the_list_and_comes_back_with_its_marker_removed(bucket, api):
    bucket.put(sized(1))
    marker = bucket.delete()
    bucket.sync()
    assert (api.items("workspaces"), len(api.items("workspaces", deleted=True))) == ([], 1)
    assert [kind for kind, _ in api.events("prod/app")] == ["added", "added", "removed", "removed"]
    bucket.delete(VersionId=marker)
    for full in (False, True):
        bucket.sync(full)
        assert current_size(api, bucket) == 1
        assert list(
            bucket.workspace().versions.order_by("seq").values_list("restored", flat=True)
        ) == [False, False, True]


def test_history_outlives_lifecycle_rules(bucket, api):
    oldest = bucket.put(sized(1))
    bucket.put(sized(2))
    bucket.sync()
    before = api.events("prod/app")
    bucket.delete(VersionId=oldest)
    bucket.sync()
    assert api.events("prod/app") == before


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", {}, "it is empty"),
        (sized(2)[:90], {}, "cut off"),
        (b'{"encrypted_data": "AA==", "encryption_version": "v0"}', {}, "encrypted by OpenTofu"),
        (sized(2), {"StorageClass": "GLACIER"}, "archived"),
    ],
    ids=["empty", "broken", "encrypted", "archived"],
)
def test_an_unreadable_version_is_a_gap_and_the_last_good_one_stays(
    content, options, cause, bucket, api
):
    bucket.put(sized(1))
    bucket.put(content, **options)
    bucket.put(sized(1), "other.tfstate")
    bucket.sync()
    other, broken = api.items("workspaces")
    assert STATE_KEY in broken["error"]
    assert cause in broken["error"]
    assert (broken["resource_count"], current_size(api, bucket), other["error"]) == (2, 1, None)
    bucket.put(sized(3))
    bucket.sync(full=False)
    assert bucket.workspace().error == ""
    assert [kind for kind, _ in api.events("prod/app")] == ["added", "added", "updated"]


@pytest.mark.parametrize(
    ("operation", "message", "named"),
    [
        ("ListObjectVersions", "", "s3:ListBucketVersions"),
        ("GetObject", "", "s3:GetObjectVersion"),
        ("GetObject", "not authorized to perform: kms:Decrypt on resource", "kms:Decrypt"),
    ],
)
def test_a_missing_permission_is_named_and_a_sync_after_the_fix_reads_all(
    operation, message, named, bucket, calls, api
):
    bucket.put(sized(1))
    calls.faults[operation] = refusal("AccessDenied", 403, operation, message)
    source = bucket.sync()
    assert named in (source.error or bucket.workspace().error)
    calls.faults.clear()
    assert (bucket.sync().error, bucket.workspace().error, current_size(api, bucket)) == ("", "", 1)


@pytest.mark.parametrize(
    "fault",
    [
        ReadTimeoutError(endpoint_url="x"),
        refusal("SlowDown", 503, "GetObject"),
        refusal("ExpiredToken", 400, "GetObject"),
    ],
    ids=["time-out", "throttle", "expired"],
)
def test_a_passing_fault_makes_no_gap(fault, bucket, calls, api):
    bucket.put(sized(2))
    bucket.sync()
    bucket.put(sized(1))
    calls.faults["GetObject"] = fault
    bucket.sync()
    assert "for now" in bucket.workspace().error
    assert Version.objects.get(seq=2).status == "pending"
    calls.faults.clear()
    bucket.sync(full=False)
    assert (bucket.workspace().error, current_size(api, bucket)) == ("", 1)


def test_a_role_is_assumed_with_its_external_id(bucket, aws, api, monkeypatch):
    asked = []
    fetch = clients.AssumeRoleCredentialFetcher.fetch_credentials
    monkeypatch.setattr(
        clients.AssumeRoleCredentialFetcher,
        "fetch_credentials",
        lambda self: asked.append(self._assume_kwargs) or fetch(self),
    )
    bucket.put(sized(1), ServerSideEncryption="aws:kms", SSEKMSKeyId="alias/states")
    bucket.watch(
        role_arn="arn:aws:iam::123456789012:role/reader", external_id=bucket.name, endpoint=aws
    )
    bucket.sync()
    assert current_size(api, bucket) == 1
    assert [call["ExternalId"] for call in asked] == [bucket.name]


def test_two_readers_of_one_batch_store_it_once(bucket, api, monkeypatch):
    bucket.put(sized(1))
    listing.poll(bucket.watch())
    write = reading.write

    def overtaken(*arguments):
        monkeypatch.setattr(reading, "write", write)
        reading.read_batch(bucket.workspace())
        return write(*arguments)

    monkeypatch.setattr(reading, "write", overtaken)
    reading.read_batch(bucket.workspace())
    assert len(api.items("resources")) == len(api.items("events")) == 2


def test_nul_and_huge_numbers_are_kept(bucket, api):
    odd = {"id": "a\0b", "note": "c\0d", "tags": {"k\0": "v"}, "big": 10**30}
    bucket.put(state(resource('acme_thing.a["\\u0000"]', **odd), serial=2**64 - 1))
    bucket.sync()
    assert [(r["address"], r["attributes"]) for r in api.items("resources")] == [
        ('acme_thing.a["\\u0000"]', odd)
    ]


def test_removing_a_source_removes_all_that_was_read(bucket):
    bucket.put(sized(1))
    remove_source(bucket.sync())
    assert (Workspace.objects.count(), StoredBody.objects.count()) == (0, 0)
