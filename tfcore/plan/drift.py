"""Telling what somebody changed from what a refresh merely reports."""

from collections import defaultdict
from functools import cached_property

import msgspec

from tfcore.documents import Json, Values
from tfcore.identity import Identity
from tfcore.noise import noise_in
from tfcore.plan.model import AttributeDrift, Change, Drift, Existing, Plan
from tfcore.schemas import schema_of
from tfcore.values import equivalent, is_empty, leaves

# Attributes that also report what resources of these other types manage. A type whose name is
# the parent's plus the attribute's, like `aws_s3_bucket_versioning`, needs no entry.
_MIRRORS = {
    ("aws_autoscaling_group", "load_balancers"): "aws_autoscaling_attachment",
    ("aws_autoscaling_group", "target_group_arns"): "aws_autoscaling_attachment",
    ("aws_autoscaling_group", "traffic_source"): "aws_autoscaling_attachment",
    ("aws_db_instance", "iam_roles"): "aws_db_instance_role_association",
    ("aws_eip", "*"): "aws_eip_association aws_nat_gateway",
    ("aws_iam_role", "inline_policy"): "aws_iam_role_policy",
    ("aws_iam_role", "managed_policy_arns"): (
        "aws_iam_role_policy_attachment aws_iam_policy_attachment"
    ),
    ("aws_instance", "ebs_block_device"): "aws_volume_attachment",
    ("aws_instance", "associate_public_ip_address"): "aws_eip aws_eip_association",
    ("aws_instance", "vpc_security_group_ids"): "aws_network_interface_sg_attachment",
    ("aws_internet_gateway", "vpc_id"): "aws_internet_gateway_attachment",
    ("aws_kms_key", "policy"): "aws_kms_key_policy",
    ("aws_network_acl", "egress"): "aws_network_acl_rule",
    ("aws_network_acl", "ingress"): "aws_network_acl_rule",
    ("aws_network_acl", "subnet_ids"): "aws_network_acl_association",
    ("aws_network_interface", "attachment"): "aws_network_interface_attachment aws_instance",
    ("aws_rds_cluster", "cluster_members"): "aws_rds_cluster_instance",
    ("aws_rds_cluster", "iam_roles"): "aws_rds_cluster_role_association",
    ("aws_route_table", "propagating_vgws"): "aws_vpn_gateway_route_propagation",
    ("aws_route_table", "route"): "aws_route",
    ("aws_s3_bucket", "acceleration_status"): "aws_s3_bucket_accelerate_configuration",
    ("aws_s3_bucket", "cors_rule"): "aws_s3_bucket_cors_configuration",
    ("aws_s3_bucket", "grant"): "aws_s3_bucket_acl",
    ("aws_s3_bucket", "lifecycle_rule"): "aws_s3_bucket_lifecycle_configuration",
    ("aws_s3_bucket", "request_payer"): "aws_s3_bucket_request_payment_configuration",
    ("aws_security_group", "egress"): "aws_security_group_rule aws_vpc_security_group_egress_rule",
    ("aws_security_group", "ingress"): (
        "aws_security_group_rule aws_vpc_security_group_ingress_rule"
    ),
    ("aws_vpc_endpoint", "route_table_ids"): "aws_vpc_endpoint_route_table_association",
    ("aws_vpc_endpoint", "security_group_ids"): "aws_vpc_endpoint_security_group_association",
    ("aws_vpc_endpoint", "subnet_ids"): "aws_vpc_endpoint_subnet_association",
    ("azurerm_key_vault", "access_policy"): "azurerm_key_vault_access_policy",
    ("azurerm_network_security_group", "security_rule"): "azurerm_network_security_rule",
    ("azurerm_route_table", "route"): "azurerm_route",
    ("azurerm_virtual_network", "subnet"): "azurerm_subnet",
    ("google_container_cluster", "node_pool"): "google_container_node_pool",
}
# Lists of separate grants, where one added by hand can hide among those that siblings manage.
_ITEMISED = ("ingress", "egress", "route", "security_rule", "inline_policy", "managed_policy_arns")
# A rule's own spelling of what its parent reports as port 0 or protocol -1.
_WILDCARDS = (0, -1, "-1", "all")


class Refreshed(msgspec.Struct):
    """An entry of `resource_drift`."""

    address: str
    deposed: str
    type: str
    before: Values | None
    after: Values | None


def classify(refreshed: list[Refreshed], plan: Plan) -> list[Drift]:
    changes = {(change.address, change.deposed): change for change in plan.changes}
    siblings = _Siblings(plan)
    found = []
    for entry in refreshed:
        change = changes.get((entry.address, entry.deposed))
        drift = Drift(entry.address, entry.type, Identity.of(entry.type, entry.before).label)
        if entry.after is None:
            drift.deleted, drift.recreated = True, bool(change and change.creates)
        else:
            drift.attributes = _attributes(entry, change, siblings)
        if drift.deleted or drift.attributes:
            found.append(drift)
    return found


def _attributes(
    entry: Refreshed, change: Change | None, siblings: "_Siblings"
) -> list[AttributeDrift]:
    stored, real = entry.before or {}, entry.after or {}
    planned = change.after if change and change.after else real
    found = []
    for name in sorted(stored.keys() | real.keys()):
        if stored.get(name) == real.get(name):
            continue
        drift = AttributeDrift(name, stored.get(name), real.get(name))
        drift.noise = noise_in(entry.type, name, stored, real)
        ordered = name not in schema_of(entry.type).unordered
        if not drift.noise and not equivalent(drift.real, planned.get(name), ordered=ordered):
            drift.reverted, drift.planned = True, planned.get(name)
        elif not drift.noise:
            drift.noise = siblings.account_for(entry.type, real, drift)
        found.append(drift)
    return found


class _Siblings:
    """The other resources of a plan, by the strings that they hold."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._by_string: dict[str, dict[str, list[Values]]] = {}

    @cached_property
    def _by_type(self) -> dict[str, list[Existing | Change]]:
        found: dict[str, list[Existing | Change]] = defaultdict(list)
        resources: list[Existing | Change] = [*self._plan.unchanged, *self._plan.changes]
        for resource in resources:
            if resource.mode == "managed":
                found[resource.type].append(resource)
        return found

    def _pointing_at(self, kind: str, parent: Values) -> list[Values]:
        if kind not in self._by_string:
            index = self._by_string[kind] = defaultdict(list)
            for resource in self._by_type[kind]:
                values = resource.values if isinstance(resource, Existing) else resource.before
                for text in {leaf for _, leaf in leaves(values) if isinstance(leaf, str)}:
                    index[text].append(values or {})
        names = {
            name for field in ("id", "arn", "name") if isinstance(name := parent.get(field), str)
        }
        return [values for name in names if name for values in self._by_string[kind].get(name, ())]

    def account_for(self, kind: str, parent: Values, drift: AttributeDrift) -> str:
        """Why the change only mirrors separate resources; "" if some of it does not."""
        listed = _MIRRORS.get((kind, drift.name)) or _MIRRORS.get((kind, "*"), "")
        named = [f"{kind}_{drift.name}", f"{kind}_{drift.name}_configuration"]
        kinds = [other for other in (*listed.split(), *named) if other in self._by_type]
        others = [values for other in kinds for values in self._pointing_at(other, parent)]
        if listed and drift.name in _ITEMISED:
            # A removal is not news here: a sibling deleted by hand is drift on that sibling.
            added = [item for item in drift.real or () if not _among(item, drift.stored or [])]
            if not all(_is_managed(item, drift.name, others) for item in added):
                return ""
        elif not others or drift.name in ("tags", "tags_all"):
            return ""
        return "It mirrors what separate resources manage."


def _among(item: Json, items: list[Json]) -> bool:
    return any(equivalent([item], [other], ordered=False) for other in items)


def _is_managed(item: Json, attribute: str, siblings: list[Values]) -> bool:
    """Whether siblings spell out all of `item`. AWS merges rules that differ only in source."""
    if not isinstance(item, dict):
        return any(_spells(sibling, "", item) for sibling in siblings)
    opposite = {"ingress": "egress", "egress": "ingress"}.get(attribute)
    single = {name: value for name, value in item.items() if not isinstance(value, list)}
    fitting = [
        sibling
        for sibling in siblings
        if (opposite is None or sibling.get("type") != opposite)
        and all(_spells(sibling, name, value) for name, value in single.items())
    ]
    members = [
        leaf for value in item.values() if isinstance(value, list) for _, leaf in leaves(value)
    ]
    return bool(fitting) and all(any(_spells(s, "", leaf) for s in fitting) for leaf in members)


def _spells(sibling: Values, name: str, value: Json) -> bool:
    if value in _WILDCARDS and not isinstance(value, bool):
        own = sibling.get(name, sibling.get(f"ip_{name}"))
        return is_empty(own) or own in _WILDCARDS
    if is_empty(value) or isinstance(value, bool):
        return True
    if name in sibling:
        return equivalent(sibling[name], value)
    return any(equivalent(leaf, value) for _, leaf in leaves(sibling))
