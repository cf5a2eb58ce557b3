import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfcore.addresses import Address, module_steps, provider_name, without_keys
from tfcore.errors import InputError


@pytest.mark.parametrize(
    ("key", "printed"),
    [
        (None, ""),
        (0, "[0]"),
        ("0", '["0"]'),
        ("", '[""]'),
        ('say "hi"\\', r'["say \"hi\"\\"]'),
        ("a\nb\tc", r'["a\nb\tc"]'),
        ("${x} %{y} $z", '["$${x} %%{y} $z"]'),
        ("<東京>", '["<東京>"]'),
        ("no\u00a0break\0", r'["no\u00a0break\u0000"]'),
        ("\U000e0001", r'["\U000e0001"]'),
    ],
)
def test_keys_print_as_terraform_prints_them(key, printed):
    assert str(Address("", "managed", "a", "b", key)) == f"a.b{printed}"


@settings(derandomize=True)
@given(st.text() | st.integers(0), st.sampled_from(["managed", "data"]))
def test_an_address_survives_printing_and_parsing(key, mode):
    address = Address('module.a["x.y].module.z"].module.b[0]', mode, "aws_vpc", "main", key)
    assert Address.parse(str(address)) == address


def test_keys_may_hold_dots_and_brackets():
    module = 'module.a["x.module.y"].module.b[0]'
    assert module_steps(module) == ['module.a["x.module.y"]', "module.b[0]"]
    assert without_keys(f'{module}.aws_vpc.c["]"]') == "module.a.module.b.aws_vpc.c"


def test_what_is_no_address_is_refused():
    with pytest.raises(InputError):
        Address.parse("nonsense")


@pytest.mark.parametrize(
    ("configuration", "name"),
    [
        ('provider["registry.terraform.io/hashicorp/aws"]', "hashicorp/aws"),
        (
            'module.a.provider["registry.opentofu.org/hashicorp/aws"].by_region["eu"]',
            "hashicorp/aws",
        ),
        ("provider.aws.west", "aws"),
    ],
)
def test_providers_are_named_without_host_or_alias(configuration, name):
    assert provider_name(configuration, "aws_vpc") == name
