import shutil

import pytest

from tests.kafka import KafkaUnavailable
from tests.streaming.certificates import grant_documented_rights, secured_broker
from tests.streaming.deployment import Deployment


@pytest.fixture
def deployment(broker, tmp_path):
    with Deployment(broker, tmp_path, tick_seconds=0.2) as each:
        yield each


@pytest.fixture(scope="session")
def own_broker(tmp_path_factory):
    """A `Broker` that tests may restart, with listeners for TLS and SASL."""
    if not shutil.which("openssl"):
        pytest.skip("NO OPENSSL: the broker's certificates cannot be made")
    try:
        with secured_broker(tmp_path_factory.mktemp("kafka")) as broker:
            grant_documented_rights(broker, "test-")
            yield broker
    except KafkaUnavailable as reason:
        pytest.skip(str(reason))
