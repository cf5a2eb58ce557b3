"""Reading the versions of one state, decoding only what has not been seen before."""

from collections.abc import Iterable
from itertools import chain
from operator import attrgetter

import msgspec

from tfcore.addresses import Address, checked
from tfcore.documents import Values, encode, reading, unpack
from tfcore.errors import InputError
from tfcore.keys import HashKey
from tfcore.masking import RULES_VERSION, Copies, Draft, Masker, marks
from tfcore.state import flatmap, layout
from tfcore.state.model import Body, Instance, Output, State, value_mac
from tfcore.values import unwrap_dynamic

_place = attrgetter("address", "deposed")


def _printable(text: str | None) -> str:
    return "".join(filter(str.isprintable, text or ""))


class _Read(msgspec.Struct, gc=False):
    """An instance after the first pass. `draft` is None if it was recognised, not decoded."""

    block: layout.Block
    raw: msgspec.Raw
    instance: Instance
    draft: Draft | None = None
    # The second pass, and the secrets that it was made for.
    final: tuple[frozenset[str], Instance] | None = None


class StateReader:
    """Reads versions of one state. What it returns for a file does not depend on earlier files.

    `known` are instances stored earlier; they come back as they are, without a body, wherever
    their bytes are unchanged. `salt` keeps the body macs of different states apart.
    """

    def __init__(self, key: HashKey, salt: str = "", known: Iterable[Instance] = ()) -> None:
        self._key = key
        self._body_key = key.derive(f"body {salt}")
        self._raw_key = key.derive(f"raw {RULES_VERSION}")
        self._masker = Masker(key)
        self._known = {i.raw_mac: i for i in known if i.raw_mac is not None}
        # The resource blocks of the last file, by their bytes.
        self._previous: dict[bytes, list[_Read]] = {}
        self._secrets: frozenset[str] = frozenset()

    def read(self, data: bytes, passphrase: str = "") -> State:
        with reading("state file"):
            file = layout.split(unpack(data), passphrase)
            blocks, seen = list(map(bytes, file.resources or ())), self._previous.get
            found = [seen(block) or self._read_block(block) for block in blocks]
            self._previous = dict(zip(blocks, found, strict=True))
            reads = list(chain.from_iterable(found))
            outputs = self._outputs(file.outputs or {})
            drafts = [read.draft for read in reads if read.draft and read.draft.secrets]
            copies = Copies(self._masker.fingerprints, [*drafts, *(d for d, _ in outputs.values())])
            instances = self._without_copies(reads, copies)
            if len(set(map(_place, instances))) < len(instances):
                raise InputError("it lists one address twice, which Terraform refuses too")
            return State(
                terraform_version=_printable(file.terraform_version),
                serial=file.serial,
                lineage=_printable(file.lineage),
                outputs={n: Output(copies.hide(d.value), flag) for n, (d, flag) in outputs.items()},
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

    def _read_block(self, data: bytes) -> list[_Read]:
        block = layout.decode_block(data)
        if block.mode not in ("managed", "data", "ephemeral"):
            raise InputError("it holds a resource whose mode is not managed, data or ephemeral")
        header = (
            f"{block.module}\0{block.mode}\0{block.type}\0{block.name}\0{block.provider}".encode()
        )
        reads = []
        for raw in block.instances or ():
            mac = self._raw_key.number(header + raw)
            known = self._known.get(mac)
            reads.append(
                _Read(block, raw, known)
                if known
                else _Read(block, raw, *self._decode(block, raw, mac))
            )
        return reads

    def _decode(
        self, block: layout.Block, raw: msgspec.Raw, raw_mac: int | None
    ) -> tuple[Instance, Draft]:
        entry = layout.decode_entry(raw)
        values = unwrap_dynamic(entry.attributes or flatmap.expand(entry.attributes_flat or {}))
        marked = marks.from_paths(entry.sensitive_attributes or [], values)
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
        address = checked(
            str(Address(block.module, block.mode, block.type, block.name, entry.index_key))
        )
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
        return instance, draft

    def _body_mac(self, body: bytes, values_mac: int) -> int:
        return self._body_key.number(b"%d%b" % (values_mac, body))

    def _without_copies(self, reads: list[_Read], copies: Copies) -> list[Instance]:
        instances = [read.instance for read in reads]
        if not copies.secrets:
            return instances
        suspects = {
            position: read
            for position, read in enumerate(reads)
            if read.instance.raw_mac is None or copies.may_be_in(read.raw)
        }
        for read in suspects.values():
            if not read.draft:
                read.instance, read.draft = self._decode(
                    read.block, read.raw, read.instance.raw_mac
                )
        copies.spare_names(read.draft for read in suspects.values() if read.draft)
        # While the secrets stay the same, so does this object, which is quick to compare.
        if copies.secrets.keys() != self._secrets:
            self._secrets = frozenset(copies.secrets)
        for position, read in suspects.items():
            instances[position] = self._hide(read, copies)
        return instances

    def _hide(self, read: _Read, copies: Copies) -> Instance:
        if read.final and read.final[0] is self._secrets:
            return read.final[1]
        instance = read.instance
        body = Body.load(instance.body or b"")
        hidden = copies.hide(body.attributes)
        if hidden != body.attributes:
            text = encode(msgspec.structs.replace(body, attributes=hidden))
            mac = self._body_mac(text, instance.value_mac)
            instance = msgspec.structs.replace(instance, body=text, body_mac=mac, raw_mac=None)
        read.final = self._secrets, instance
        return instance
