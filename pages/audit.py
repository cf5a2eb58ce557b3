"""The audit log, and the record of state changes."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import path

from accounts.audit import reading
from accounts.models import AuditEntry
from accounts.viewer import for_administrators, viewer_of
from inventory.history import record
from inventory.history.log import Log
from web.paging import paginate
from web.parameters import date_in
from web.spreadsheets import csv_download


@for_administrators
def audit_log(request: HttpRequest) -> HttpResponseBase:
    actor, action, text = (request.GET.get(n, "").strip() for n in ("actor", "action", "text"))
    since, until = date_in(request, "since"), date_in(request, "until")
    selection = reading.Selection(actor, action, text, since, until)
    if request.GET.get("format") == "csv":
        return csv_download("audit-log", reading.COLUMNS, selection.rows())
    actions = AuditEntry.objects.values_list("action", flat=True).distinct()
    context = {
        "page": paginate(request, selection.entries(), "-seq"),
        "nouns": sorted({name.partition(".")[0] for name in actions}),
    }
    return render(request, "pages/audit_log.html", context)


def change_record(request: HttpRequest) -> HttpResponseBase:
    if request.GET.get("format") != "csv":
        return render(request, "pages/change_record.html")
    log = Log(
        workspaces=request.GET.get("workspaces", "").strip(),
        since=date_in(request, "since"),
        until=date_in(request, "until"),
    )
    rows = record.record_rows(viewer_of(request), log, only_exceptions="exceptions" in request.GET)
    return csv_download("change-record", record.COLUMNS, rows)


urlpatterns = [
    path("settings/audit/", audit_log, name="audit-log"),
    path("change-record/", change_record, name="change-record"),
]
