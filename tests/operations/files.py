"""What is in deploy/, and the metrics that it is checked against."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from newsloom.settings import Settings
from newsloom.streaming.metrics import Metrics

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
MANUAL = ROOT / "docs" / "operating.md"


def read_yaml(name):
    return yaml.safe_load((DEPLOY / name).read_bytes())


def rules():
    return [rule for group in read_yaml("prometheus/rules.yml")["groups"] for rule in group["rules"]]


def panels():
    return json.loads((DEPLOY / "grafana/dashboards/newsloom.json").read_bytes())["panels"]


def dashboard_queries():
    return [target["expr"] for panel in panels() for target in panel.get("targets", [])]


def declared_metrics():
    """From each metric's name, as Prometheus's type line has it, to its type."""
    families = Metrics(Settings(), ["extract", "cluster"]).registry.collect()
    return {each.name + "_total" * (each.type == "counter"): each.type for each in families}


def program(name):
    if not shutil.which(name):
        pytest.skip(f"NO PROMETHEUS: {name} is not on PATH, so the metrics and rules are unchecked.")
    return name


def check(*command, **options):
    """Fails with the command's output unless it succeeds."""
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
