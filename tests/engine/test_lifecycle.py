from itertools import count

import pytest

from newsloom.engine.lifecycle import Lifecycle


def regrouped(before, after, departed="", least=1):
    """Clusters are strings of members, in capitals where they go unlisted.

    Returns the changes as (kind, serial, added, removed, others).
    """
    lifecycle = Lifecycle(count(1).__next__, least)
    for clusters, gone in ((before, ""), (after, departed)):
        whole = {ord(cluster[0].lower()): cluster.lower() for cluster in clusters}
        listed = [[*filter(str.islower, cluster)] for cluster in clusters]
        changes = lifecycle.regroup(zip(whole, listed, strict=True), gone, (), whole.__getitem__)
    return [
        (c.kind, c.group.serial, "".join(c.added), "".join(c.removed), [other.serial for other in c.others])
        for c in changes
    ]


def test_in_a_merge_the_larger_side_survives():
    assert regrouped(["a", "bc"], ["abcd"]) == [("merged", 2, "", "", [1]), ("updated", 2, "d", "", [])]


def test_in_a_merge_of_equals_the_older_survives():
    assert regrouped(["ab", "cd", "ef"], ["abcdef"]) == [("merged", 1, "", "", [2, 3])]


def test_in_a_split_the_larger_part_keeps_the_id():
    assert regrouped(["abcde"], ["ab", "cde"]) == [("split", 2, "ab", "", [1]), ("updated", 1, "", "", [])]


def test_members_that_change_sides_leave_before_they_join():
    assert regrouped(["abc", "def"], ["abf", "cde"]) == [
        ("updated", 1, "", "c", []),
        ("updated", 2, "", "f", []),
        ("updated", 1, "f", "", []),
        ("updated", 2, "c", "", []),
    ]


@pytest.mark.parametrize(
    ("before", "after", "departed"),
    [
        (["abc"], ["ABCd"], ""),
        (["abc"], ["AC"], "b"),
        (["ab", "cde"], ["ABcde"], ""),
        (["abc", "de"], ["ABCde"], ""),
        (["abcde"], ["AB", "cde"], ""),
        (["abcde"], ["ABC", "de"], ""),
        (["abc", "def"], ["ABf", "cde"], ""),
    ],
)
def test_leaving_members_unlisted_changes_nothing(before, after, departed):
    changes = regrouped(before, after, departed)
    assert changes
    assert changes == regrouped(before, [cluster.lower() for cluster in after], departed)


def test_an_emptied_group_closes():
    assert regrouped(["a"], [], departed="a") == [("updated", 1, "", "a", []), ("closed", 1, "", "", [])]


def test_a_topic_left_with_one_event_closes():
    assert regrouped(["ab"], ["b"], "a", least=2) == [("updated", 1, "", "ab", []), ("closed", 1, "", "", [])]


def test_an_unchanged_cluster_says_nothing():
    assert regrouped(["ab"], ["ab"]) == []
