"""The columns of spans, terms and events, worked out before the database is locked."""

from collections.abc import Iterable
from typing import Any

from django.db import connection

from inventory.bulk import chunks, tuples
from inventory.models import StoredBody
from inventory.sync.batch import Batch, Step
from tfcore.addresses import module_of, provider_name
from tfcore.history import Held, Kind, Observation, observe
from tfcore.identity import account_and_region
from tfcore.state import Body, Instance
from tfcore.terms import normalise, terms_of
from tfcore.values import FINGERPRINT_START

SPAN_COLUMNS = (
    "workspace_id address deposed after upto body_id value_mac raw_mac module managed type "
    "provider tainted has_secrets object_id object_key worldwide account region"
).split()
EVENT_COLUMNS = (
    "workspace_id seq at address deposed previous_address type object_id object_key previous_key "
    "id_term arn_term before_id after_id attributes seen kind"
).split()
_FINGERPRINT = FINGERPRINT_START.encode()


class Rows:
    def __init__(self, batch: Batch) -> None:
        self._workspace_id = batch.workspace.pk
        instances = {
            i for step in batch.steps for side in (step.gone, step.come) for i in side.values()
        }
        self.read_bodies = {i.body_mac: i.body for i in instances if i.body}
        texts = dict(self.read_bodies)
        for macs in chunks({i.body_mac for i in instances} - texts.keys()):
            stored = tuples(StoredBody.objects.filter(pk__in=macs), "pk", "json")
            texts |= {mac: text.encode() for mac, text in stored}
        self._bodies = {mac: Body.load(text) for mac, text in texts.items()}
        self._identities = {mac: body.identity for mac, body in self._bodies.items()}
        self._with_secrets = {mac for mac, text in texts.items() if _FINGERPRINT in text}
        self._terms = {mac: terms_of(self._bodies[mac].attributes) for mac in self.read_bodies}

    def terms(self, mac: int) -> dict[str, bool]:
        return self._terms.get(mac, {})

    def span(self, instance: Instance, after: int, upto: int) -> tuple[Any, ...]:
        mac = instance.body_mac
        body, identity = self._bodies[mac], self._identities[mac]
        return (
            self._workspace_id,
            instance.address,
            instance.deposed,
            after,
            upto,
            mac,
            instance.value_mac,
            instance.raw_mac,
            module_of(instance.address),
            instance.managed,
            body.type,
            provider_name(body.provider, body.type),
            body.tainted,
            mac in self._with_secrets,
            identity.label,
            identity.key(self._workspace_id, instance.address),
            identity.is_worldwide,
            *account_and_region(body.attributes),
        )

    def events(self, step: Step) -> list[tuple[Any, ...]]:
        previous, version = step.previous, step.version
        observations = observe(
            self._held(step.gone.values()),
            self._held(step.come.values()),
            same_lineage=version.continues(previous),
        )
        # Unless it is the state's first write, the oldest version does not show when things came.
        is_unknown_start = previous is None and (version.serial or 0) > 1
        at = connection.ops.adapt_datetimefield_value(version.modified)
        return [
            (
                self._workspace_id,
                version.seq,
                at,
                *self._event(seen, Kind.PRESENT if is_unknown_start else seen.kind),
            )
            for seen in observations
        ]

    def _held(self, instances: Iterable[Instance]) -> list[Held]:
        return [
            Held(
                i.address,
                i.deposed,
                i.body_mac,
                i.value_mac,
                self._bodies[i.body_mac],
                self._identities[i.body_mac],
            )
            for i in instances
            if i.managed
        ]

    def _event(self, seen: Observation, kind: Kind) -> tuple[Any, ...]:
        before, after, subject = seen.before, seen.after, seen.subject
        key = subject.identity.key(self._workspace_id, subject.address)
        previous_key = before.identity.key(self._workspace_id, before.address) if before else key
        handles = [] if after else [normalise(handle) for handle in subject.identity.handles]
        return (
            subject.address,
            subject.deposed,
            before.address if before and kind is Kind.MOVED else "",
            subject.body.type,
            subject.identity.label,
            key,
            previous_key if previous_key != key else None,
            handles[0] if handles else None,
            handles[-1] if handles else None,
            before.body_mac if before else None,
            after.body_mac if after else None,
            " ".join(seen.attributes).replace("\0", ""),
            kind.value,
            kind.value,
        )
