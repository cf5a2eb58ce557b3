import json

from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviews.models import Plan
from tests import builders as make
from tests.reviews.loop import Loop


def add_rows(bucket, number):
    """One more of each kind of row on the queue, and two more plans in pull request 1."""
    first, second = (Loop(bucket, f"prod/{n}{number}/terraform.tfstate") for n in "ab")
    risky = make.change(f"aws_db_instance.n{number}", "delete", {"id": "db"})
    pending = first.submit(first.plan(risky), pull_request=1, author="someone")
    assert first.get(pending)["risk"] != "info"
    first.decide(pending, "comment", comment=f"Remark {number}")
    first.submit(first.plan(label="alone"), pull_request=number + 2)
    failed = second.submit(second.plan(label=str(number)), pull_request=1)
    second.report(failed, b"", exit_code=1)
    receipt = {"workspace": second.url, "file": "a", "reason": "Outage", "at": "2020-01-01T00:00Z"}
    assert second.ci.post("receipts", json.dumps(receipt)).status_code == 200


def test_more_rows_make_no_more_queries(bucket, admin):
    def queries(url):
        with CaptureQueriesContext(connection) as captured:
            assert admin.get(url).status_code == 200
        return len(captured)

    add_rows(bucket, 0)
    urls = ["/reviews/", Plan.objects.earliest("pk").change_set.get_absolute_url()]
    few = [queries(url) for url in urls]
    for number in (1, 2):
        add_rows(bucket, number)
    assert [queries(url) for url in urls] == few
