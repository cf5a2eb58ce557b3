import pytest

from tests.drift.stack import Stack


@pytest.fixture
def stack(bucket, api):
    return Stack(bucket, api)
