"""A difference in a word, and in a sentence."""

from django import template
from django.utils.safestring import SafeString

from reviews.models import DriftEntry
from tfcore.drift.differences import Difference, Harm, Kind
from web.templatetags.ui import pill

register = template.Library()

# The tone, and the label.
_BY_KIND = {Kind.UNAPPLIED: ("proposed", "not applied"), Kind.PERPETUAL: ("proposed", "returns")}
_BY_HARM = {
    Harm.EXPOSED: ("high", "exposed"),
    Harm.DELETED: ("deleted", "deleted"),
    Harm.WEAKENED: ("medium", "weakened"),
    Harm.SETTING: ("drift", "changed"),
    Harm.LABEL: ("plain", "label"),
    Harm.SETTLED: ("plain", "settled in code"),
}


@register.simple_tag
def drift_pill(entry: DriftEntry) -> SafeString:
    if entry.closed_at:
        return pill(entry.outcome)
    return pill(*_BY_KIND.get(Kind(entry.kind), _BY_HARM[Harm(entry.harm)]))


@register.filter
def predicate(found: Difference) -> str:
    """The rest of a sentence that begins with the address."""
    effects = "; ".join(f"it {effect}" for effect in found.effects)
    return f"{found.clause}: {effects}." if effects else f"{found.clause}."
