import json
from pathlib import Path

import pytest

from tests.recordings import Scenario

FOLDER = Path(__file__).parent / "recordings"


class Recording(Scenario):
    def __init__(self, name, bucket):
        self.folder, self.bucket = FOLDER / name, bucket
        self.timeline = json.loads((self.folder / "timeline.json").read_text())
        self.events = self.timeline["events"]

    def read(self, event):
        """A remote state names the bucket that it was recorded in."""
        return (
            super().read(event).replace(self.timeline["bucket"].encode(), self.bucket.name.encode())
        )


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.iterdir() if path.is_dir()))
def test_hazards_are_flagged_and_routine_plans_are_not(name, bucket, api):
    recording = Recording(name, bucket)
    plans = recording.play(bucket, api)
    for event in (event for event in recording.events if event["kind"] == "plan"):
        plan = plans[event["id"]]
        flagged = {(f["address"], f["rule"]) for f in plan["findings"] if f["severity"] != "info"}
        wanted = {
            (address, rule) for address, rules in event["must_flag"].items() for rule in rules
        }
        assert wanted - flagged == set(), event["title"]
        assert wanted or plan["risk"] in ("info", "medium"), plan["findings"]
        assert "CANARY" not in json.dumps(plan)


def test_the_orphan_is_named_with_its_version_and_commit(bucket, api):
    scenario = Scenario("efs-orphan")
    plans = scenario.play(bucket, api)
    assert "to   = module.storage.aws_efs_file_system.uploads" in plans["p4"]["findings"][0]["code"]
    found = plans["p9"]["findings"][0]
    assert (found["rule"], found["severity"]) == ("used-by-orphan", "high")
    assert "`aws_efs_mount_target.uploads` (a confirmed orphan)" in found["message"]
    assert f"commit `{scenario.plans['p4']['commit'][:8]}`" in found["evidence"][0]["text"]
