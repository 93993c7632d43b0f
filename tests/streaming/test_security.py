import ast
import json
import logging
from contextlib import suppress
from pathlib import Path

import pytest
from rich.pretty import pretty_repr

import newsloom
from newsloom.errors import NewsloomError, SettingsError
from newsloom.settings import load_settings
from newsloom.streaming import logs
from newsloom.streaming.clients import connect
from tests.streaming.certificates import KEY_PASSWORD, PASSWORD, USER
from tests.streaming.deployment import Deployment
from tests.streaming.feed import invented_articles


def secured(broker, listener, mechanism="PLAIN"):
    protocol = {"TLS": "SSL", "MUTUAL": "SSL", "SASLTLS": "SASL_SSL", "SASL": "SASL_PLAINTEXT"}[listener]
    settings = {"broker": broker.addresses[listener], "security_protocol": protocol}
    if protocol.endswith("SSL"):
        settings["ssl_ca_file"] = str(broker.folder / "ca.pem")
    if listener == "MUTUAL":
        settings |= identity(broker, "client") | {"ssl_key_password": KEY_PASSWORD}
    if protocol.startswith("SASL"):
        settings |= {"sasl_mechanism": mechanism, "sasl_username": USER, "sasl_password": PASSWORD}
    return settings


def identity(broker, name):
    return {
        "ssl_certificate_file": f"{broker.folder}/{name}.pem",
        "ssl_key_file": f"{broker.folder}/{name}.key",
    }


@pytest.mark.parametrize(
    ("listener", "mechanism"),
    [
        ("TLS", None),
        ("MUTUAL", None),
        ("SASLTLS", "PLAIN"),
        ("SASLTLS", "SCRAM-SHA-512"),
        ("SASL", "SCRAM-SHA-256"),
    ],
)
def test_one_set_of_settings_serves_both_clients_and_no_password_gets_out(
    own_broker, tmp_path, listener, mechanism
):
    with Deployment(folder=tmp_path, **secured(own_broker, listener, mechanism)) as deployment:
        deployment.publish([*invented_articles(5), (b"key", b"not json")])
        worker = deployment.start_worker(prepare=log_everything)
        deployment.drain()
        metrics = worker.get("/metrics")[1]
        worker.stop()
        assert sum(len(getattr(message, "added", ())) for message in deployment.messages()) >= 5
        (letter,) = deployment.records(deployment.service.dead_letter_topic)
    assert "DEBUG" in worker.output
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in (PASSWORD, KEY_PASSWORD):
        assert secret not in f"{metrics} {letter} {stored.decode(errors='replace')}"


def test_a_missing_right_is_named(own_broker, tmp_path):
    with Deployment(folder=tmp_path, events_topic="forbidden", **secured(own_broker, "SASL")) as deployment:
        complaint = deployment.start_worker().wait_for_failure()
    assert "topic forbidden" in complaint
    assert "TOPIC_AUTHORIZATION_FAILED" in complaint


def log_everything():
    """Every library's every line, which no setting asks for: aiokafka then quotes its SASL exchange."""
    start_logging = logs.start_logging

    def start_at_debug(service):
        start_logging(service)
        logging.getLogger().setLevel(logging.DEBUG)

    logs.start_logging = start_at_debug


@pytest.mark.parametrize(
    ("listener", "mechanism", "change", "words"),
    [
        ("SASLTLS", "PLAIN", {"sasl_password": "wrong-secret"}, "Authentication failed"),
        ("SASL", "SCRAM-SHA-256", {"sasl_password": "wrong-secret"}, "Authentication failed"),
        ("TLS", None, {"ssl_ca_file": "other-ca.pem"}, "certificate verify failed"),
        ("TLS", None, {"ssl_ca_file": None}, "certificate verify failed"),
        ("TLS", None, {"ssl_ca_file": "missing.pem"}, "cannot set up TLS from ssl_ca_file"),
        ("TLS", None, {"broker": "localhost"}, "certificate verify failed"),
        ("MUTUAL", None, {"ssl_key_password": "wrong-secret"}, "cannot set up TLS from ssl_certificate_file"),
        (
            "MUTUAL",
            None,
            {"ssl_certificate_file": "stranger.pem", "ssl_key_file": "stranger.key", "connect_seconds": 3},
            "cannot connect",
        ),
    ],
)
def test_wrong_credentials_are_named_but_not_repeated(
    own_broker, monkeypatch, capfd, listener, mechanism, change, words
):
    monkeypatch.chdir(own_broker.folder)
    settings = secured(own_broker, listener, mechanism) | change
    if "broker" in change:
        # The certificate names 127.0.0.1 only.
        settings["broker"] = own_broker.addresses[listener].replace("127.0.0.1", "localhost")
    with pytest.raises(NewsloomError, match=words) as caught:
        connect(load_settings(settings, environment={}).service)
    assert "wrong-secret" not in f"{caught.getrepr(chain=True, style='native')} {capfd.readouterr()}"


def test_settings_do_not_show_their_passwords():
    given = {"security_protocol": "SASL_SSL", "sasl_username": USER, "sasl_password": PASSWORD}
    settings = load_settings(given | {"ssl_key_password": KEY_PASSWORD}, environment={})
    for shown in (repr(settings), str(settings.service), pretty_repr(settings)):
        assert USER in shown
        assert PASSWORD not in shown
        assert KEY_PASSWORD not in shown


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"ssl_ca_file": "ca.pem"}, "need security_protocol SSL"),
        ({"sasl_username": USER, "sasl_password": PASSWORD}, "need security_protocol SASL_SSL"),
        (
            {"security_protocol": "SASL_SSL", "sasl_password": PASSWORD},
            "needs sasl_username and sasl_password",
        ),
        ({"security_protocol": "SSL", "ssl_key_file": "a.key"}, "go together"),
        ({"broker": f"{USER}:{PASSWORD}@localhost:9092"}, "HOST:PORT"),
        ({"dead_letter_topic": "news.articles"}, "must all differ"),
        ({"pinned_streams.en": 1}, "shards from 0 to 0"),
    ],
)
def test_settings_that_contradict_each_other_are_refused(given, words):
    with pytest.raises(SettingsError, match=words) as caught:
        load_settings(given, environment={})
    assert PASSWORD not in str(caught.value)


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="NEEDS LINUX to list a process's sockets")
def test_the_worker_listens_only_on_loopback_and_shows_no_articles(deployment):
    (article,) = invented_articles(1)
    deployment.publish([article])
    worker = deployment.start_worker()
    deployment.drain()
    pid = worker.process.pid
    own = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            own.add(str(descriptor.readlink()))
    tables = [Path(f"/proc/{pid}/net/{name}") for name in ("tcp", "tcp6")]
    sockets = [
        line.split() for table in tables if table.exists() for line in table.read_text().splitlines()[1:]
    ]
    listening = [fields[1] for fields in sockets if fields[3] == "0A" and f"socket:[{fields[9]}]" in own]
    assert listening == [f"0100007F:{worker.port:04X}"]
    for path in ("/table/", "/table/journal/", "/router/", "/graph/"):
        assert worker.get(path)[0] == 404
    assert article["title"].split()[1] not in worker.get("/metrics")[1]


def test_no_module_can_unpickle():
    unsafe = {"pickle", "_pickle", "cloudpickle", "dill", "joblib", "marshal", "shelve"}
    for path in Path(newsloom.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = (
                    [node.module or ""] if isinstance(node, ast.ImportFrom) else [n.name for n in node.names]
                )
                assert not unsafe & {module.partition(".")[0] for module in modules}, path
            assert not (isinstance(node, ast.keyword) and node.arg == "allow_pickle" and node.value.value), (
                path
            )


def test_article_text_cannot_act_on_a_terminal(deployment):
    hostile = "Harbour \x1b]0;owned\x07 \x9b2J \u202eopens"
    deployment.publish(
        [{"id": "a", "title": hostile, "source": hostile, "language": "en"}, (hostile, hostile)]
    )
    deployment.start_worker()
    deployment.drain()
    for options in ([], ["--json"], ["--dead-letters", "--json"]):
        printed = deployment.command("tail", "--until-end", *options).stdout
        assert "Harbour" in printed
        assert printed.replace("\n", "").isprintable()
    assert json.loads(printed)["value"] == hostile
