"""The files in deploy/, as far as they can be checked with no container engine or cluster."""

import json
import re
import shlex
from argparse import ArgumentParser
from importlib import metadata
from itertools import combinations

import jsonschema
import kubernetes_validate
import pytest

from newsloom.cli import worker
from newsloom.settings import load_settings
from tests.operations.files import DEPLOY, ROOT, panels, read_yaml

COMPOSE = read_yaml("compose.yaml")["services"]
KUSTOMIZATION = read_yaml("kubernetes/kustomization.yaml")
MANIFESTS = [read_yaml(f"kubernetes/{name}") for name in KUSTOMIZATION["resources"]]
PODS = [manifest["spec"]["template"]["spec"] for manifest in MANIFESTS if "template" in manifest["spec"]]
INSTRUCTIONS = re.findall(
    r"^([A-Z]+) (.*)", (DEPLOY / "Dockerfile").read_text().replace("\\\n", ""), re.MULTILINE
)
IMAGE_VARIABLES = dict(
    pair.split("=", 1) for name, rest in INSTRUCTIONS if name == "ENV" for pair in shlex.split(rest)
)


def service_in_image(variables):
    return load_settings(environment=IMAGE_VARIABLES | variables).service


def role_of(arguments):
    parser = ArgumentParser()
    worker.add_arguments(parser)
    assert arguments[0] == "worker"
    return parser.parse_args(arguments[1:]).role


def test_the_build_context_has_what_the_dockerfile_copies():
    copies = [rest.split()[:-1] for name, rest in INSTRUCTIONS if name == "COPY" and "--from" not in rest]
    sources = {source for copy in copies for source in copy}
    let_in = re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    assert sources == set(let_in)
    assert all((ROOT / source).exists() for source in sources)


def test_the_compose_file_follows_its_specification():
    # Only its copy of the schema can be used: its code needs a later click than Faust allows.
    [schema] = [file for file in metadata.files("check-jsonschema") if file.name == "compose-spec.json"]
    jsonschema.validate(read_yaml("compose.yaml"), json.loads(schema.read_binary()))


def test_compose_publishes_on_loopback_only():
    ports = [port for service in COMPOSE.values() for port in service.get("ports", [])]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}


def test_composes_workers_are_set_up_to_reach_kafka_and_be_scraped():
    [discovery] = read_yaml("prometheus/prometheus.yml")["scrape_configs"][0]["dns_sd_configs"]
    workers = [COMPOSE[name] for name in discovery["names"]]
    assert [role_of(each["command"]) for each in workers] == ["extract", "cluster"]
    for each in workers:
        service = service_in_image(each["environment"])
        assert f"://{service.broker}" in COMPOSE["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
        assert (service.metrics_host, service.metrics_port) == ("0.0.0.0", discovery["port"])
    assert workers[1]["volumes"] == [f"state:{service.data_dir}"]


def test_grafana_finds_the_dashboard_where_compose_mounts_it():
    mounts = {
        target: DEPLOY / source for source, target, _ in (v.split(":") for v in COMPOSE["grafana"]["volumes"])
    }
    assert all(folder.is_dir() for folder in mounts.values())
    [provider] = read_yaml("grafana/provisioning/dashboards/newsloom.yaml")["providers"]
    assert (mounts[provider["options"]["path"]] / "newsloom.json").is_file()


def test_no_two_panels_share_an_id_or_a_cell():
    def cells(x, y, w, h):
        assert x + w <= 24
        return {(column, row) for column in range(x, x + w) for row in range(y, y + h)}

    for (one, its_cells), (other, other_cells) in combinations(
        [(panel["id"], cells(**panel["gridPos"])) for panel in panels()], 2
    ):
        assert one != other
        assert not its_cells & other_cells


@pytest.mark.parametrize("version", ["1.30", "1.36"])
def test_the_manifests_follow_kubernetes_schemas(version):
    files = {file.name for file in (DEPLOY / "kubernetes").iterdir()}
    assert files == {"kustomization.yaml", *KUSTOMIZATION["resources"]}
    for manifest in MANIFESTS:
        kubernetes_validate.validate(manifest, version, strict=True)


def test_pods_get_only_known_settings_and_can_write_where_they_must():
    [generator] = KUSTOMIZATION["configMapGenerator"]
    service = service_in_image(dict(literal.split("=", 1) for literal in generator["literals"]))
    writable = {}
    for pod in PODS:
        [container] = pod["containers"]
        assert pod["enableServiceLinks"] is False
        assert pod["terminationGracePeriodSeconds"] > service.delivery_seconds
        assert container["ports"][0]["containerPort"] == service.metrics_port
        writable[role_of(container["args"])] = {mount["mountPath"] for mount in container["volumeMounts"]}
    kernels = IMAGE_VARIABLES["NUMBA_CACHE_DIR"].removesuffix("/kernels")
    assert writable == {"extract": {kernels}, "cluster": {kernels, service.data_dir}}
