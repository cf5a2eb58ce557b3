"""The recorded scenarios, with their model-labelled answers."""

import json
from pathlib import Path

from tfportal.demo.estate import RECORDINGS

EXPECTED = Path(__file__).parent / "expected"
NAMES = sorted(path.stem for path in EXPECTED.glob("*.json"))


class Scenario:
    def __init__(self, name):
        self.folder = RECORDINGS / name
        self.events = json.loads((self.folder / "timeline.json").read_text())["events"]
        self.expected = json.loads((EXPECTED / f"{name}.json").read_text())
        self.plans = {event["id"]: event for event in self.events if event["kind"] == "plan"}

    def read(self, event):
        return (self.folder / event["file"]).read_bytes()

    def write(self, bucket, event):
        if event["kind"] in ("state", "lock"):
            bucket.put(self.read(event), event["key"])
        elif event["kind"] == "delete-marker":
            bucket.delete(event["key"])

    def submit(self, bucket, api, event):
        query = {name: event[name] for name in ("commit", "purpose", "exit_code", "title")}
        return api.submit(self.read(event), bucket.state_url(event["key"]), **query)

    def play(self, bucket, api=None, until=None):
        """Up to and including the plan `until`; without `api`, states only. Returns the plans by id."""
        bucket.watch()
        plans = {}
        for event in self.events:
            self.write(bucket, event)
            if api and event["kind"] == "plan":
                bucket.sync(full=False)
                plans[event["id"]] = self.submit(bucket, api, event)
            if until and event.get("id") == until:
                break
        bucket.sync()
        return plans
