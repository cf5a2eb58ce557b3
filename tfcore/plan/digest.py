"""A keyed hash of what a plan would do. An approval holds for this and for nothing else."""

from tfcore.addresses import without_keys
from tfcore.documents import Json, decode, encode
from tfcore.identity import Identity
from tfcore.keys import HashKey
from tfcore.plan.layout import ConfigResource, Entry, File
from tfcore.plan.secrets import marks_in, planned_value
from tfcore.values import UNKNOWN, pruned


def plan_digest(key: HashKey, file: File, entries: list[Entry]) -> str:
    """Unchanged attributes, drift and the time are left out: they differ between equal plans."""
    blocks = dict(file.config_module.blocks()) if entries else {}
    ordered = sorted(entries, key=lambda entry: entry.place)
    coded = [(entry, blocks.get(without_keys(entry.address))) for entry in ordered]
    effects = {
        "changes": [_effect(*pair) for pair in coded],
        "variables": file.variables if any(_hides_variables(*pair) for pair in coded) else None,
        "outputs": {
            name: [delta.actions, planned_value(delta)]
            for name, delta in (file.output_changes or {}).items()
            if delta.actions != ["no-op"]
        },
        "invocations": sorted(encode(call).decode() for call in file.action_invocations or ()),
        "errored": file.errored,
    }
    return key.derive("plan digest").hex(encode(effects))


def _hides_variables(entry: Entry, block: ConfigResource | None) -> bool:
    """Whether a variable can decide what happens and still show in no planned value."""
    unknown = marks_in([entry.change.after_unknown])
    if block is None or unknown is True:
        return bool(unknown)
    # The JSON leaves `dynamic` blocks out, so only a top-level value is surely the provider's.
    written = decode(block.expressions) or {}
    is_open = any(name in written or below is not True for name, below in (unknown or {}).items())
    return is_open or bool(decode(block.provisioners))


def _effect(entry: Entry, block: ConfigResource | None) -> Json:
    delta = entry.change
    before, after = pruned(decode(delta.before) or {}), pruned(planned_value(delta) or {})
    values = after
    if isinstance(before, dict) and isinstance(after, dict):
        names = before.keys() | after.keys() if after else ()
        values = {
            name: [None if after.get(name) == UNKNOWN else before.get(name), after.get(name)]
            for name in names
            if before.get(name) != after.get(name)
        }
    return [
        entry.place,
        entry.previous_address,
        delta.actions,
        Identity.of(entry.type, before if isinstance(before, dict) else None),
        delta.importing,
        values,
        # A provisioner shows nowhere else.
        block and [decode(block.expressions), decode(block.provisioners)],
    ]
