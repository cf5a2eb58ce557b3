"""Reading the versions of one state, decoding only what has not been seen before."""

from collections.abc import Iterable
from operator import attrgetter

import msgspec

from tfcore.addresses import Address
from tfcore.documents import Values, encode, reading, unpack
from tfcore.errors import InputError
from tfcore.keys import HashKey
from tfcore.masking import RULES_VERSION, Copies, Draft, Masker, marks
from tfcore.state import flatmap, layout
from tfcore.state.model import Body, Instance, Output, State, value_mac
from tfcore.values import unwrap_dynamic

# An instance as the file has it: module, mode, type, name, provider and its own bytes.
Raw = tuple[str, str, str, str, str, bytes]
_place = attrgetter("address", "deposed")


def _printable(text: str | None) -> str:
    return "".join(filter(str.isprintable, text or ""))


class _Read(msgspec.Struct, gc=False):
    """An instance after the first pass. `draft` is None if it was recognised, not decoded."""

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
        self._previous: dict[Raw, _Read] = {}
        self._secrets: frozenset[str] = frozenset()

    def read(self, data: bytes, passphrase: str = "") -> State:
        with reading("state file"):
            file = layout.split(unpack(data), passphrase)
            raws = [
                (block.module, block.mode, block.type, block.name, block.provider, bytes(raw))
                for block in file.resources or ()
                for raw in block.instances or ()
            ]
            seen = self._previous.get
            self._previous = found = {raw: seen(raw) or self._recognise(raw) for raw in raws}
            outputs = self._outputs(file.outputs or {})
            drafts = [r.draft for r in found.values() if r.draft and r.draft.secrets]
            copies = Copies(self._masker.fingerprints, [*drafts, *(d for d, _ in outputs.values())])
            instances = self._without_copies(found, copies)
            if len(set(map(_place, instances))) < len(raws):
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

    def _recognise(self, raw: Raw) -> _Read:
        mac = self._raw_key.number("\0".join(raw[:5]).encode() + raw[5])
        return _Read(known) if (known := self._known.get(mac)) else self._decode(raw, mac)

    def _decode(self, raw: Raw, raw_mac: int | None) -> _Read:
        module, mode, kind, name, provider, data = raw
        entry = layout.decode_entry(data)
        values = unwrap_dynamic(entry.attributes or flatmap.expand(entry.attributes_flat or {}))
        marked = marks.from_paths(entry.sensitive_attributes or [], values)
        draft = self._masker.resource(kind, mode, values, marked)
        body = encode(
            Body(
                type=kind,
                provider=(entry.provider or provider).replace("\0", ""),
                attributes=draft.value,
                schema_version=entry.schema_version,
                tainted=entry.status == "tainted",
                dependencies=sorted(entry.dependencies or entry.depends_on or ()),
            )
        )
        draft.value = None
        values_mac = value_mac(self._key, values)
        address = str(Address(module, mode, kind, name, entry.index_key))
        Address.parse(address)
        instance = Instance(
            address=self._masker.address(address),
            deposed=entry.deposed and _printable(entry.deposed),
            managed=mode == "managed",
            body_mac=self._body_mac(body, values_mac),
            value_mac=values_mac,
            raw_mac=None if draft.secrets or draft.encoded else raw_mac,
            body=body,
        )
        return _Read(instance, draft)

    def _body_mac(self, body: bytes, values_mac: int) -> int:
        return self._body_key.number(b"%d%b" % (values_mac, body))

    def _without_copies(self, found: dict[Raw, _Read], copies: Copies) -> list[Instance]:
        if not copies.secrets:
            return [read.instance for read in found.values()]
        suspects = {
            raw: read if read.draft else self._decode(raw, read.instance.raw_mac)
            for raw, read in found.items()
            if read.instance.raw_mac is None or copies.may_be_in(raw[5])
        }
        found.update(suspects)
        copies.spare_names(read.draft for read in suspects.values() if read.draft)
        secrets = frozenset(copies.secrets)
        # Comparing two sets is slow for each of many instances; comparing identity is not.
        secrets = self._secrets = self._secrets if secrets == self._secrets else secrets
        return [
            self._hide(read, copies, secrets) if raw in suspects else read.instance
            for raw, read in found.items()
        ]

    def _hide(self, read: _Read, copies: Copies, secrets: frozenset[str]) -> Instance:
        if read.final and read.final[0] is secrets:
            return read.final[1]
        instance = read.instance
        body = Body.load(instance.body or b"")
        hidden = copies.hide(body.attributes)
        if hidden != body.attributes:
            text = encode(msgspec.structs.replace(body, attributes=hidden))
            mac = self._body_mac(text, instance.value_mac)
            instance = msgspec.structs.replace(instance, body=text, body_mac=mac, raw_mac=None)
        read.final = secrets, instance
        return instance
