"""The flat `a.0.b = "text"` attributes of Terraform 0.11, as nested values."""

from collections import defaultdict

from tfcore.documents import Json, Values


def expand(flat: Values) -> Values:
    groups: dict[str, Values] = defaultdict(dict)
    for key, value in flat.items():
        name, _, rest = key.partition(".")
        groups[name][rest] = value
    return {name: _value(group) for name, group in groups.items()}


def _value(group: Values) -> Json:
    if group.keys() == {""}:
        return group[""]
    is_list = "#" in group
    entries = {key: value for key, value in group.items() if key not in ("#", "%")}
    # Members of a set are numbered by their hash, with a `~` if it was not yet known.
    if is_list and all(key.partition(".")[0].lstrip("~-").isdigit() for key in entries):
        items = expand(entries)
        return [items[index] for index in sorted(items, key=lambda index: (len(index), index))]
    is_map = is_list or "%" in group
    if is_map and not any(key.endswith((".#", ".%")) for key in entries):
        return entries  # The keys of a map may hold dots.
    return expand(entries)
