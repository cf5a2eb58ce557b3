"""One workspace with a pipeline and an approver, driven through the API."""

import itertools
import json

from tests import builders as make
from tests.drivers import STATE_KEY, Api

TOPIC, QUEUE = "aws_sns_topic.events", "aws_sqs_queue.jobs"


def log(*hooks, errors=(), finished=False):
    """Each hook is `start`, `complete` or `errored`, an address and an action."""
    lines = [{"type": "version"}]
    lines += [
        {"type": f"apply_{kind}", "hook": {"resource": {"addr": address}, "action": action}}
        for kind, address, action in hooks
    ]
    lines += [{"type": "diagnostic", "diagnostic": {"severity": "error"} | e} for e in errors]
    lines += [{"type": "change_summary", "changes": {"operation": "apply"}}] * finished
    return "\n".join(json.dumps({"@message": "-"} | line) for line in lines).encode()


class Loop:
    def __init__(self, bucket, key=STATE_KEY):
        self.bucket, self.key, self.url = bucket, key, bucket.state_url(key)
        self.ci, self.approver, self.clock = Api("ci"), Api("approver"), itertools.count()
        self.write()
        bucket.sync()

    def write(self, label="old", other="old"):
        self.label, self.other = label, other
        topic, queue = (
            make.resource(TOPIC, id="t", label=label),
            make.resource(QUEUE, id="q", label=other),
        )
        self.bucket.put(make.state(topic, queue, serial=next(self.clock)), self.key)

    def plan(self, *more, label="new", **details):
        """A fresh file each time, as from a new run."""
        before, after = ({"id": "t", "label": value} for value in (self.label, label))
        return make.plan(
            make.change(TOPIC, "no-op" if before == after else "update", before, after, **details),
            make.change(QUEUE, "no-op", {"id": "q", "label": self.other}),
            *more,
            timestamp=f"2020-01-01T00:00:{next(self.clock):02}Z",
        )

    def submit(self, file, **query):
        return self.ci.submit(file, self.url, **query)["id"]

    def decide(self, plan, action="approve", by=None, **body):
        return (by or self.approver).post(f"plans/{plan}/{action}", json.dumps(body))

    def approved(self, file, **query):
        plan = self.submit(file, **query)
        assert self.decide(plan).json()["status"] == "approved"
        return plan

    def gate(self, file, **query):
        return self.ci.post("gate", file, workspace=self.url, **query).json()["outcome"]

    def report(self, plan, body, **query):
        reply = self.ci.post(f"plans/{plan}/apply", body, **query)
        assert reply.status_code == 200, reply.content
        return reply.json()

    def get(self, plan):
        return self.ci.get(f"plans/{plan}").json()
