from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.viewer import viewer_of
from inventory.models import Event
from reviews.findings import visible_findings
from reviews.models import PlannedChange
from reviews.views.access import visible_plan
from tfcore import diff
from tfcore.plan.model import EFFECTS
from web.paging import paginate

# The rest of a page's diffs load when they are opened.
_DRAWN_AT_ONCE = 12


def plan_detail(request: HttpRequest, plan_id: int) -> HttpResponse:
    plan = visible_plan(request, plan_id)
    outline = plan.content.outline
    effect = request.GET.get("effect", "")
    changes = plan.changes.filter(effect=effect) if effect else plan.changes.all()
    page = paginate(request, changes, "position")
    counts = dict(plan.changes.values_list("effect").annotate(Count("pk")))
    written = Event.objects.filter(
        workspace=plan.workspace, seq__gt=plan.base_seq, cause_id=plan.pk
    )
    context = {
        "plan": plan,
        "outline": outline,
        "findings": visible_findings(viewer_of(request), plan),
        "page": page,
        "rows": [
            _drawn(row) if n < _DRAWN_AT_ONCE else {"row": row} for n, row in enumerate(page.items)
        ],
        "effect": effect,
        "effects": [(name, counts[name]) for name in EFFECTS if name in counts],
        "outputs": diff.of_outputs(outline.outputs),
        "drift": [
            (found, diff.of_drift(found.type, found.real)) for found in outline.drifted[:100]
        ],
        "noise": [found for found in outline.drift if not found.is_real][:100],
        "versions": written.order_by("seq").values_list("seq", flat=True).distinct(),
    }
    return render(request, "reviews/plan.html", context)


def change_detail(request: HttpRequest, plan_id: int, position: int) -> HttpResponse:
    plan = visible_plan(request, plan_id)
    row = get_object_or_404(plan.changes, position=position)
    return render(request, "reviews/change_body.html", {"plan": plan, "item": _drawn(row)})


def _drawn(row: PlannedChange) -> dict[str, Any]:
    return {"row": row, "drawn": True, "lines": diff.of_change(row.change)}
