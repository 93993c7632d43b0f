import pytest

from tests.streaming.deployment import Deployment


@pytest.fixture
def deployment(broker, tmp_path):
    with Deployment(broker, tmp_path, tick_seconds=0.2) as each:
        yield each
