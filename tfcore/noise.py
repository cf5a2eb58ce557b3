"""Differences in an attribute that nobody caused."""

from tfcore.documents import Json, Values
from tfcore.schemas import schema_of
from tfcore.values import equivalent

# The provider computes these too, but they change only when somebody acts.
_TELLING = {
    ("aws_instance", "instance_state"),
    ("aws_spot_instance_request", "instance_state"),
    ("google_compute_instance", "current_status"),
}


def noise_in(resource_type: str, name: str, before: Values, after: Values) -> str:
    """Why the change to attribute `name` means nothing; "" if it may mean something."""
    schema = schema_of(resource_type)
    old, new = before.get(name), after.get(name)
    if equivalent(old, new):
        return "It is the same value, spelled another way."
    if name in schema.unordered and equivalent(old, new, ordered=False):
        return "Only the order differs, and it is a set."
    if _fills_in_defaults(old, new):
        return "An unset value was read back as its default."
    if name in schema.computed and (resource_type, name) not in _TELLING:
        return "The provider computes it."
    if name == "tags_all" and not equivalent(before.get("tags"), after.get("tags")):
        return "It repeats `tags`."
    return ""


def _fills_in_defaults(old: Json, new: Json) -> bool:
    """Whether the two differ only where one is null and the other false or zero."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(
            _fills_in_defaults(old[key], new[key]) for key in old
        )
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_fills_in_defaults, old, new))
    return bool(old == new) or (None in (old, new) and not old and not new)
