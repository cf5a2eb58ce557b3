import pytest

from tests.rules.cases import policy
from tfcore.exposure import newly_exposed
from tfcore.values import UNKNOWN


def group(low, high, protocol="tcp", source="0.0.0.0/0"):
    rule = {"from_port": low, "to_port": high, "protocol": protocol}
    return {"ingress": [rule | {"ipv6_cidr_blocks" if ":" in source else "cidr_blocks": [source]}]}


def anyone(**condition):
    return {
        "policy": policy(
            {"Principal": {"AWS": "*"}, "Action": "s3:GetObject", "Condition": condition}
        )
    }


GOOGLE = {"source_ranges": ["0.0.0.0/0"], "allow": [{"protocol": "tcp", "ports": ["443", "20-22"]}]}
AZURE = {"direction": "Inbound", "access": "Allow", "protocol": "Tcp", "source_address_prefix": "Internet",
         "destination_port_range": "3389", "destination_port_ranges": []}  # fmt: skip
SG = "aws_security_group"


@pytest.mark.parametrize(
    ("kind", "before", "after", "what"),
    [
        (SG, None, group(0, 0, "-1"), "opens every port to `0.0.0.0/0`"),
        (SG, None, group(80, 443), "opens ports 80–443 to `0.0.0.0/0`"),
        (SG, None, group(22, 22, source="128.0.0.0/1"), "opens port 22 to `128.0.0.0/1`"),
        (SG, group(22, 22), group(22, 22, source="::/0"), "opens port 22 to `::/0`"),
        (SG, group(22, 22), group(22, 23), "opens ports 22–23 to `0.0.0.0/0`"),
        (SG, group(0, 0, "-1"), group(22, 22), None),
        (SG, None, group(22, 22, source="10.0.0.0/8"), None),
        (SG, None, group(443, 443, source="::/0"), None),
        (SG, None, {"ingress": UNKNOWN}, None),
        (SG, group(22, 22), None, None),
        ("google_compute_firewall", None, GOOGLE, "opens ports 20–22 to `0.0.0.0/0`"),
        ("google_compute_firewall", None, GOOGLE | {"allow": []}, None),
        ("azurerm_network_security_rule", None, AZURE, "opens port 3389 to `Internet`"),
        ("azurerm_network_security_rule", None, AZURE | {"access": "Deny"}, None),
        ("aws_s3_bucket_acl", {"acl": "private"}, {"acl": "public-read"}, 'becomes public through `acl = "public-read"`'),
        ("google_storage_bucket_iam_member", None, {"member": "allUsers"}, 'becomes public through `member = "allUsers"`'),
        ("aws_s3_bucket_public_access_block", {"block_public_acls": True}, {"block_public_acls": False}, "allows public access, with `block_public_acls` off"),
        ("aws_s3_bucket_policy", None, anyone(Bool={"aws:SecureTransport": "true"}), "lets anyone call `s3:GetObject`"),
        ("aws_s3_bucket_policy", None, anyone(IpAddress={"aws:SourceIp": "0.0.0.0/0"}), "lets anyone call `s3:GetObject`"),
        ("aws_s3_bucket_policy", None, anyone(StringEquals={"aws:PrincipalOrgID": "o-1"}), None),
        ("aws_s3_bucket_policy", anyone(), anyone(), None),
        ("aws_s3_bucket_policy", None, {"policy": '{"Statement": [1, {"Condition": 2}]}'}, None),
        ("aws_lambda_permission", None, {"principal": "*", "source_arn": None}, "lets anyone call `*`"),
        ("aws_lambda_permission", None, {"principal": "*", "source_arn": UNKNOWN}, None),
    ],
)  # fmt: skip
def test_what_is_newly_exposed(kind, before, after, what):
    assert [found.what for found in newly_exposed(kind, before, after)] == ([what] if what else [])


@pytest.mark.parametrize("after", [group(-1, -1, "icmp"), group(8080, 8080)])
def test_what_is_often_meant_is_not_serious(after):
    assert [found.is_serious for found in newly_exposed(SG, None, after)] == [False]
