import random

import pytest

from tests.streaming.chaos import FAULTS, Chaos
from tests.streaming.traps import BETWEEN_HALVES

# Each kind of fault, and a kill at each point of a step; benchmarks/chaos.py has every fault.
LEFT_OUT = ("batch fetched", "batch delivered", "predecessor fenced", "journal loaded")
SHORT_RUN = [
    *(
        fault
        for fault in FAULTS
        if fault[0] not in ("freeze", "reject", "join", "kill_anywhere") and fault[1] not in LEFT_OUT
    ),
    # The first must be fenced. The second writes a stale journal entry, and may then rejoin.
    ("freeze", "transaction open"),
    ("freeze", "transaction committed"),
    ("reject", "changelog"),
]


def test_the_output_equals_an_offline_replay_whatever_goes_wrong(own_broker, tmp_path):
    chaos = Chaos(own_broker, tmp_path, seed=1)
    result = chaos.run(random.Random(1).sample(SHORT_RUN, len(SHORT_RUN)))
    assert result.problems == []
    assert chaos.ends["fenced"] >= 1
    assert chaos.traffic.aborted > 0
    assert result.dead_letters > 0
    assert all(result.outcomes[each] for each in ("new", "reprint", "revision", "retraction", "refused"))


@pytest.mark.parametrize(
    ("sabotage", "finding"), [("position first", "lost"), ("messages first", "repeated")]
)
def test_the_harness_notices_a_broken_commit_order(broker, tmp_path, sabotage, finding):
    result = Chaos(broker, tmp_path, seed=2, sabotage=sabotage).run([("kill", BETWEEN_HALVES)])
    assert result.problems
    assert all(problem.endswith(finding) for problem in result.problems)
