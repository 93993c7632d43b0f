import pytest

from newsloom.streaming.health import Health

A, B = ("news", 0), ("news", 1)


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def health(clock):
    return Health(300, clock)


def test_loading_may_take_any_time(health, clock):
    clock.now = 9000
    assert (health.ready, health.problem()) == (False, None)
    health.reached({A: 5})
    health.ends_found([(A, 50)])
    health.rebalancing()
    clock.now = 18000
    assert (health.ready, health.problem()) == (False, None)
    health.reached({A: 5})
    health.ends_found([(A, 50)])
    assert (health.ready, health.problem()) == (True, None)


@pytest.mark.parametrize("positions", [{A: 5}, {}])
def test_an_idle_agent_is_well(health, clock, positions):
    for clock.now in range(0, 9000, 100):
        health.reached(positions)
        health.ends_found([(A, 5)])
        assert health.problem() is None


def test_the_first_record_after_a_long_silence_has_not_been_waiting(health, clock):
    health.reached({A: 5})
    clock.now = 9000
    health.ends_found([(A, 6)])
    health.reached({A: 5})
    assert (health.lags(), health.problem()) == ({A: 1}, None)


def test_an_agent_that_stops_looking_for_work_is_stuck(health, clock):
    health.reached({A: 5})
    clock.now = 301
    assert health.problem() == "has not looked for work for 301 s"


def test_a_rebalance_does_not_excuse_work_that_never_ends(health, clock):
    health.reached({A: 5})
    with health.working():
        health.rebalancing()
        clock.now = 301
        assert health.problem() == "has been on one piece of work for 301 s"
    assert health.problem() is None


def test_long_work_that_advances_is_well(health, clock):
    health.reached({A: 5})
    health.ends_found([(A, 5000)])
    with health.working():
        for clock.now in range(200, 9000, 200):
            assert health.problem() is None
            health.advanced()


def test_one_neglected_partition_is_enough(health, clock):
    for clock.now in range(0, 500, 100):
        assert health.problem() is None
        health.reached({A: clock.now, B: 7})
        health.ends_found([(A, 10**6), (B, 9)])
    assert health.problem() == "has left records waiting in news:1 for 400 s"
    health.reached({A: 400, B: 8})
    assert health.problem() is None


def test_lag_is_only_of_present_partitions_and_never_negative(health):
    health.reached({A: 5, B: 5})
    assert health.lags() == {}
    health.ends_found([(A, 8), (B, 9)])
    health.reached({A: 12})
    health.ends_found([(B, 20)])
    assert health.lags() == {A: 0}
