"""The docs, the rules and the dashboard agree with the declared metrics."""

import re

from newsloom.streaming.metrics import DEAD_LETTER_CAUSES
from tests.operations.files import MANUAL, ROOT, dashboard_queries, declared_metrics, read_yaml, rules

DECLARED = declared_metrics()
OWN = {name for name in DECLARED if name.startswith("newsloom_")}
ALERTS = {rule["alert"] for rule in rules() if "alert" in rule}


def metrics_in(texts):
    names = re.findall(r"(?<![\w:])(?:newsloom|process)_\w+(?![\w:])", " ".join(texts))
    return {re.sub(r"(?<=_seconds)_(bucket|sum|count)$", "", name) for name in names}


def test_the_manual_lists_every_metric_with_its_type():
    rows = re.findall(r"^\| `(newsloom_\w+)[^|]*\| (\w+) \|", MANUAL.read_text(), re.MULTILINE)
    assert dict(rows) == {name: DECLARED[name] for name in OWN}


def test_no_page_or_rule_names_a_metric_that_does_not_exist():
    pages = [page.read_text() for page in MANUAL.parent.glob("*.md")]
    assert metrics_in([*pages, *(rule["expr"] for rule in rules())]) <= DECLARED.keys()


def test_the_dashboard_shows_every_metric_and_no_other():
    assert OWN <= metrics_in(dashboard_queries()) <= DECLARED.keys()


def test_the_manual_has_advice_for_every_alert():
    rows = re.findall(r"^\| `(Newsloom\w+)` \|[^|]+\| \w.+\|$", MANUAL.read_text(), re.MULTILINE)
    assert set(rows) == ALERTS


def test_every_alert_fires_in_a_unit_test():
    tests = read_yaml("prometheus/rules.test.yml")["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    assert {case["alertname"] for case in cases if case.get("exp_alerts")} == ALERTS


def test_the_engines_refusals_have_their_series_from_the_start():
    source = "".join(file.read_text() for file in (ROOT / "processors/newsloom/engine").glob("*.py"))
    causes = set(re.findall(r'refuse\(\s*\w+,\s*"([\w-]+)"', source))
    assert causes
    assert causes <= set(DEAD_LETTER_CAUSES)
