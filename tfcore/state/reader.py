"""Reading the versions of one state, decoding only what has not been seen before."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from operator import attrgetter

import msgspec

from tfcore.addresses import checked, spell
from tfcore.documents import Values, encode, reading, unpack
from tfcore.errors import InputError
from tfcore.keys import HashKey
from tfcore.masking import RULES_VERSION, Copies, Draft, Masker, Traces, marks, secrets_in
from tfcore.state import flatmap, layout
from tfcore.state.model import Body, Instance, Output, State, value_mac
from tfcore.values import unwrap_dynamic

# The body macs of one state share their first 10 bits, so that they share pages of an index too.
_WITHIN_SHELF = 2**54 - 1
_place = attrgetter("address", "deposed")
_name = attrgetter("module", "mode", "type", "name")
_instance = attrgetter("instance")


def _printable(text: str | None) -> str:
    return "".join(filter(str.isprintable, text or ""))


class _Read(msgspec.Struct, gc=False):
    """An instance after the first pass. `draft` is None if it was recognised, not decoded."""

    instance: Instance
    draft: Draft | None = None
    unmasked_address: str = ""
    # The last traces that were looked for in its bytes and not found.
    cleared_of: Traces | None = None
    # The second pass, and the copies that it was made for.
    final: tuple[Copies, Instance] | None = None


class StateReader:
    """Reads versions of one state. What it returns for a file does not depend on earlier files.

    `known` are instances stored earlier; they come back as they are, without a body, wherever
    their bytes are unchanged. `salt` keeps the body macs of different states apart.
    """

    def __init__(self, key: HashKey, salt: str = "", known: Iterable[Instance] = ()) -> None:
        self._key = key
        self._body_key = key.derive(f"body {salt}")
        self._shelf = self._body_key.number(b"") & ~_WITHIN_SHELF
        self._raw_key = key.derive(f"raw {RULES_VERSION}")
        self._masker = Masker(key)
        self._known = {i.raw_mac: i for i in known if i.raw_mac is not None}
        self._previous: dict[tuple[str, ...], tuple[layout.Block, list[_Read]]] = {}
        # Both stay the same object while the secrets do, which is quick to compare.
        self._traces = frozenset[str](), Traces(())
        self._copies = Copies(self._masker.fingerprints, ())

    def read(self, data: bytes, passphrase: str = "") -> State:
        with reading("state file"):
            file = layout.split(unpack(data), passphrase)
            blocks = file.resources or []
            names, unseen = list(map(_name, blocks)), (None, list[_Read]())
            found = [
                reads if block == earlier else self._read_block(block)
                for block, (earlier, reads) in zip(
                    blocks, map(self._previous.get, names, repeat(unseen)), strict=True
                )
            ]
            self._previous = dict(zip(names, zip(blocks, found, strict=True), strict=True))
            outputs = self._outputs(file.outputs or {})
            instances = self._second_pass(blocks, found, [draft for draft, _ in outputs.values()])
            if len(set(map(_place, instances))) < len(instances):
                raise InputError("it lists one address twice, which Terraform refuses too")
            hide = self._copies.hide
            return State(
                terraform_version=_printable(file.terraform_version),
                serial=file.serial,
                lineage=_printable(file.lineage),
                outputs={name: Output(hide(d.value), flag) for name, (d, flag) in outputs.items()},
                instances=instances,
            )

    def _outputs(self, outputs: Values) -> dict[str, tuple[Draft, bool]]:
        masked = {}
        for name, output in outputs.items():
            entry = output if isinstance(output, dict) else {"value": output}
            sensitive = bool(entry.get("sensitive"))
            draft = self._masker.part(entry.get("value"), True if sensitive else None, name)
            masked[name] = draft, sensitive
        return masked

    def _read_block(self, block: layout.Block) -> list[_Read]:
        if block.mode not in ("managed", "data", "ephemeral"):
            raise InputError("it holds a resource whose mode is not managed, data or ephemeral")
        header = (
            f"{block.module}\0{block.mode}\0{block.type}\0{block.name}\0{block.provider}".encode()
        )
        reads = []
        for raw in block.instances or ():
            mac = self._raw_key.number(header + raw)
            known = self._known.get(mac)
            reads.append(_Read(known) if known else self._decode(block, raw, mac))
        return reads

    def _decode(self, block: layout.Block, raw: msgspec.Raw, raw_mac: int | None) -> _Read:
        entry = layout.decode_entry(raw)
        values = unwrap_dynamic(entry.attributes or flatmap.expand(entry.attributes_flat or {}))
        paths = entry.sensitive_attributes
        marked = marks.from_paths(paths, values) if paths else None
        draft = self._masker.resource(block.type, block.mode, values, marked)
        body = encode(
            Body(
                type=block.type,
                provider=(entry.provider or block.provider).replace("\0", ""),
                attributes=draft.value,
                schema_version=entry.schema_version,
                tainted=entry.status == "tainted",
                dependencies=sorted(entry.dependencies or entry.depends_on or ()),
            )
        )
        draft.value = None
        values_mac = value_mac(self._key, values)
        address = checked(spell(block.module, block.mode, block.type, block.name, entry.index_key))
        instance = Instance(
            address=self._masker.address(address),
            deposed=entry.deposed and _printable(entry.deposed),
            managed=block.mode == "managed",
            body_mac=self._body_mac(body, values_mac),
            value_mac=values_mac,
            raw_mac=None if draft.secrets or draft.encoded else raw_mac,
            body=body,
        )
        if instance.raw_mac is not None and len(block.instances or ()) > 1:
            # When a sibling changes, the block's bytes do too.
            self._known.setdefault(instance.raw_mac, instance)
        return _Read(instance, draft, address)

    def _body_mac(self, body: bytes, values_mac: int) -> int:
        return self._shelf | self._body_key.number(b"%d%b" % (values_mac, body)) & _WITHIN_SHELF

    def _second_pass(
        self, blocks: list[layout.Block], found: list[list[_Read]], outputs: list[Draft]
    ) -> list[Instance]:
        reads = list(chain.from_iterable(found))
        instances = list(map(_instance, reads))
        holders = [read.draft for read in reads if read.draft and read.draft.secrets]
        secrets = frozenset(secrets_in([*holders, *outputs]))
        if secrets != self._traces[0]:
            self._traces = secrets, Traces(secrets)
        suspects = dict(self._suspects(blocks, found)) if secrets else {}
        drafts = [read.draft for read in suspects.values() if read.draft]
        copies = Copies(self._masker.fingerprints, [*drafts, *outputs])
        if copies.secrets != self._copies.secrets:
            self._copies = copies
        for position, read in suspects.items():
            instances[position] = self._hide(read)
        return instances

    def _suspects(
        self, blocks: list[layout.Block], found: list[list[_Read]]
    ) -> Iterator[tuple[int, _Read]]:
        """Each instance that holds a secret or may hold a copy, decoded, with its position."""
        traces, position = self._traces[1], -1
        for block, reads in zip(blocks, found, strict=True):
            for index, read in enumerate(reads):
                position += 1
                if read.cleared_of is traces:
                    continue
                raw, raw_mac = (block.instances or ())[index], read.instance.raw_mac
                if raw_mac is not None and not traces.may_be_in(block.module.encode() + raw):
                    read.cleared_of = traces
                    continue
                if not read.draft:
                    reads[index] = self._decode(block, raw, raw_mac)
                yield position, reads[index]

    def _hide(self, read: _Read) -> Instance:
        copies, instance = self._copies, read.instance
        if read.final and read.final[0] is copies:
            return read.final[1]
        body = Body.load(instance.body or b"")
        hidden = copies.hide(body.attributes)
        address = self._masker.address(read.unmasked_address, copies.is_in)
        if (hidden, address) != (body.attributes, instance.address):
            text = encode(msgspec.structs.replace(body, attributes=hidden))
            mac = self._body_mac(text, instance.value_mac)
            instance = msgspec.structs.replace(
                instance, address=address, body=text, body_mac=mac, raw_mac=None
            )
        read.final = copies, instance
        return instance
