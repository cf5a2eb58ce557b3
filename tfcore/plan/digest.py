"""A keyed hash of what a plan would do. An approval holds for this and for nothing else."""

from tfcore.addresses import without_keys
from tfcore.documents import Json, decode, encode
from tfcore.identity import Identity
from tfcore.keys import HashKey
from tfcore.plan.layout import ConfigResource, Entry, File
from tfcore.plan.secrets import planned_value
from tfcore.values import UNKNOWN, pruned


def plan_digest(key: HashKey, file: File, entries: list[Entry]) -> str:
    """Unchanged attributes, drift and the time are left out: they differ between equal plans."""
    blocks = dict(file.config_module.blocks()) if entries else {}
    effects = {
        "changes": [
            _effect(entry, blocks.get(without_keys(entry.address)))
            for entry in sorted(entries, key=lambda entry: entry.place)
        ],
        "outputs": {
            name: [delta.actions, planned_value(delta)]
            for name, delta in (file.output_changes or {}).items()
            if delta.actions != ["no-op"]
        },
        "invocations": sorted(encode(call).decode() for call in file.action_invocations or ()),
        "errored": file.errored,
    }
    return key.derive("plan digest").hex(encode(effects))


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
