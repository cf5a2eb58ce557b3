from tests.builders import change, plan, resource, state
from tests.recordings import Scenario

TABLE = {"id": "orders", "hash_key": "a"}
REPLACING = plan(
    change(
        "aws_dynamodb_table.a",
        "delete,create",
        TABLE,
        TABLE | {"hash_key": "b"},
        replace_paths=[["hash_key"]],
    )
)


def test_a_replacement_is_pending_until_the_state_or_the_next_check_moves_on(bucket, api):
    def pending():
        return [(found["stage"], found["paths"]) for found in api.items("replacements")]

    bucket.put(state(resource("aws_dynamodb_table.a", **TABLE)))
    bucket.sync()
    api.submit(REPLACING, "prod/app")
    assert pending() == [("proposed", ["hash_key"])]
    api.submit(REPLACING, "prod/app", purpose="drift-check")
    assert pending() == [("merged", ["hash_key"])]
    api.submit(
        plan(change("aws_dynamodb_table.a", "no-op", TABLE)), "prod/app", purpose="drift-check"
    )
    assert pending() == [("proposed", ["hash_key"])]
    bucket.put(state(serial=2))
    bucket.sync()
    assert pending() == []


def test_tainted_and_deposed_objects_are_pending_with_no_plan(bucket, api):
    Scenario("surgery").play(bucket)
    assert [found["stage"] for found in api.items("replacements", workspace="prod/canary")] == [
        "tainted",
        "deposed",
    ]
