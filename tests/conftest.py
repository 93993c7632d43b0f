import os

import pytest
from hypothesis import HealthCheck, settings

from tests.kafka import KafkaUnavailable, running_broker

pytest_plugins = ["tests.browser"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skipped test is a failed one: every real part must be there."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def broker():
    """The host:port of a real Apache Kafka, shared by all tests: use topic names of your own."""
    try:
        with running_broker() as address:
            yield address
    except KafkaUnavailable as reason:
        pytest.skip(str(reason))
