"""What the states alone show."""

import pytest

from tests.builders import resource, state

VPC, OTHER_VPC = "vpc-0a1b2c3d", "vpc-9f8e7d6c"
ROLE = "arn:aws:iam::123456789012:role/worker"


@pytest.fixture
def between(bucket, api):
    def events(before, after, **second):
        bucket.put(state(*before))
        bucket.put(state(*after, serial=2, **second))
        bucket.sync()
        found = api.items("events") + api.items("events", kind=["refreshed", "reshaped"])
        return sorted(
            (e["kind"], e["address"], e["previous_address"]) for e in found if e["version"] == 2
        )

    return events


def deposed(address, **attributes):
    return resource(address, instance={"deposed": "1a2b3c4d"}, **attributes)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param(
            [], [resource("aws_vpc.a", id=VPC)], [("added", "aws_vpc.a", None)], id="added"
        ),
        pytest.param(
            [resource("aws_vpc.a", id=VPC)], [], [("removed", "aws_vpc.a", None)], id="removed"
        ),
        pytest.param(
            [resource("aws_vpc.a", id=VPC)],
            [resource("aws_vpc.a", id=OTHER_VPC)],
            [("replaced", "aws_vpc.a", None)],
            id="replaced",
        ),
        pytest.param(
            [resource("aws_vpc.a", id=VPC, tags={})],
            [resource("aws_vpc.a", id=VPC, tags={"a": ""})],
            [("updated", "aws_vpc.a", None)],
            id="empty-tag",
        ),
        pytest.param(
            [resource("a.b", id="1", password="x")],
            [resource("a.b", id="1", password="y")],
            [("updated", "a.b", None)],
            id="rotated",
        ),
        pytest.param(
            [resource("aws_vpc.a", id=VPC)],
            [resource("module.m.aws_vpc.b[0]", id=VPC)],
            [("moved", "module.m.aws_vpc.b[0]", "aws_vpc.a")],
            id="moved",
        ),
        pytest.param(
            [resource("aws_vpc.a", id=VPC), resource("aws_vpc.b", id=OTHER_VPC)],
            [resource("aws_vpc.a", id=OTHER_VPC), resource("aws_vpc.b", id=VPC)],
            [("moved", "aws_vpc.a", "aws_vpc.b"), ("moved", "aws_vpc.b", "aws_vpc.a")],
            id="swapped",
        ),
        pytest.param(
            [resource("aws_alb.a", id=VPC)],
            [resource("aws_lb.a", id=VPC)],
            [("moved", "aws_lb.a", "aws_alb.a")],
            id="alias",
        ),
        pytest.param(
            [resource("a.b", id="x", name="x", unique_id="1")],
            [resource("a.b", id="y", name="y", unique_id="1")],
            [("updated", "a.b", None)],
            id="renamed-in-place",
        ),
        pytest.param(
            [resource("a.b", id="x", unique_id="1")],
            [resource("a.b", id="x", unique_id="2")],
            [("replaced", "a.b", None)],
            id="name-reused",
        ),
        pytest.param(
            [resource("random_password.a", id="none", result="x")],
            [resource("random_password.b", id="none", result="y")],
            [("added", "random_password.b", None), ("removed", "random_password.a", None)],
            id="placeholder-id",
        ),
        pytest.param(
            [resource("aws_s3_bucket.a", id="b")],
            [resource("aws_s3_bucket_versioning.a", id="b")],
            [("added", "aws_s3_bucket_versioning.a", None), ("removed", "aws_s3_bucket.a", None)],
            id="shared-id",
        ),
        pytest.param(
            [resource("aws_vpc.a", id=VPC)],
            [resource("aws_vpc.a", id=OTHER_VPC), deposed("aws_vpc.a", id=VPC)],
            [("replaced", "aws_vpc.a", None)],
            id="deposed",
        ),
        pytest.param(
            [resource("a.b", id="1")],
            [resource("a.b", id="1", instance={"status": "tainted"})],
            [("tainted", "a.b", None)],
            id="tainted",
        ),
        pytest.param(
            [resource("aws_vpc.a", id=VPC, tags=None)],
            [resource("aws_vpc.a", id=VPC, tags={})],
            [],
            id="null-to-empty",
        ),
        pytest.param(
            [resource("a.b", id="1", x="y")],
            [resource("a.b", id="1", x="y", marks=["x"])],
            [],
            id="newly-marked",
        ),
        pytest.param(
            [resource("data.a.b", id="1")], [resource("data.a.b", id="2")], [], id="data-source"
        ),
        pytest.param(
            [resource("aws_iam_role.a", id="worker", old=1, block=[{"a": 1}])],
            [
                resource(
                    "aws_iam_role.a",
                    id="worker",
                    arn=ROLE,
                    region="eu-west-1",
                    block=[{"a": 1, "b": False}],
                )
            ],
            [("reshaped", "aws_iam_role.a", None)],
            id="provider-upgrade",
        ),
        pytest.param(
            [resource("aws_db_instance.a", id="db", latest_restorable_time="1")],
            [resource("aws_db_instance.a", id="db", latest_restorable_time="2")],
            [("refreshed", "aws_db_instance.a", None)],
            id="computed",
        ),
    ],
)
def test_between_two_versions(between, before, after, expected):
    assert between(before, after) == expected


def test_a_new_lineage_removes_and_never_replaces(between):
    found = between(
        [resource("aws_vpc.a", id=VPC)], [resource("aws_vpc.a", id=OTHER_VPC)], lineage="another"
    )
    assert [kind for kind, *_ in found] == ["added", "removed"]


def test_the_oldest_version_kept_does_not_claim_to_have_added_anything(bucket, api):
    bucket.put(state(resource("aws_vpc.a", id=VPC), serial=847))
    bucket.sync()
    assert api.events("prod/app") == [("present", "aws_vpc.a")]
