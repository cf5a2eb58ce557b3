"""When the decisions on one plan hold for another."""

from django.db.models import Count

from accounts.viewer import SYSTEM
from inventory.models import Event, Version
from reviews.findings import findings_by_plan
from reviews.models import Plan, Precedent

_LOOK_BACK = 50


def link_precedents(plan: Plan) -> None:
    """For a plan that was just stored. Whether an approval is spent is asked at its use."""
    if plan.status != Plan.Status.PENDING or not plan.base_matches:
        return
    twins = plan.workspace.plans.filter(
        digest=plan.digest, purpose=Plan.Purpose.CHANGE, base_matches=True, ending=""
    ).exclude(pk=plan.pk)
    recent = twins.exclude(status=Plan.Status.ERRORED).select_related("base", "change_set")
    related = [
        twin
        for twin in recent.order_by("-pk")[:_LOOK_BACK]
        if _is_same_change(plan, twin) and _is_same_code(plan, twin)
    ]
    pairs = [(plan, t) for t in related if t.base == plan.base or _cannot_have_run(t, plan)]
    pairs += [(twin, plan) for twin in related if twin.base == plan.base]
    found = _findings([plan, *related]) if pairs else {}
    Precedent.objects.bulk_create(
        Precedent(plan=heir, twin=twin, has_new_findings=bool(found[heir.pk] - found[twin.pk]))
        for heir, twin in pairs
    )


def _pull_request(plan: Plan) -> int | None:
    return plan.change_set_id if plan.change_set and plan.change_set.pull_request else None


def _is_same_change(plan: Plan, twin: Plan) -> bool:
    """An approval belongs to a digest on a base. Only its pull request carries it to another."""
    one, other = _pull_request(plan), _pull_request(twin)
    return one == other if one and other else twin.base == plan.base


def _is_same_code(plan: Plan, twin: Plan) -> bool:
    if not plan.has_unknown_values:
        return True
    if plan.config_mac and twin.config_mac:
        return plan.config_mac == twin.config_mac
    return plan.file_mac == twin.file_mac or plan.commit == twin.commit != ""


def _findings(plans: list[Plan]) -> dict[int, set[tuple[str, str, str]]]:
    return {
        pk: {(f.rule, f.address, f.severity) for f in findings}
        for pk, findings in findings_by_plan(SYSTEM, plans).items()
    }


def _cannot_have_run(earlier: Plan, plan: Plan) -> bool:
    """Whether every version since is plainly other work. A perpetual diff's apply shows nothing."""
    if earlier.base_seq > plan.base_seq:
        return False
    between = {"seq__gt": earlier.base_seq, "seq__lte": plan.base_seq}
    events = Event.objects.filter(workspace=plan.workspace, **between)
    read = plan.workspace.versions.filter(status=Version.Status.READ, **between).count()
    eventful = events.aggregate(versions=Count("seq", distinct=True))["versions"]
    touched = events.filter(address__in=earlier.changes.values("address")).exists()
    return read == eventful == plan.base_seq - earlier.base_seq and not touched
