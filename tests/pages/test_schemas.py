import json
import os
import random
import shutil
import subprocess
from collections import defaultdict
from importlib import resources
from pathlib import Path
from typing import get_args

import pytest
from jsonschema import Draft202012Validator

from newsloom import Clusterer, load_settings
from newsloom.messages import Message, encode_message, message_type
from newsloom.schemas import documents
from tests.pages.story import harbour_story

SCHEMAS = Path(__file__).parents[2] / "schemas"
PARSER_VERSION = "3.6.6"


def validator(name):
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())
    return Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)


@pytest.fixture(scope="module")
def parse_asyncapi():
    if not shutil.which("npm"):
        pytest.skip("NO NODE.JS: the AsyncAPI document is unchecked. Install npm.")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "newsloom" / f"asyncapi-parser-{PARSER_VERSION}"
    if not (folder / "installed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *flags, f"@asyncapi/parser@{PARSER_VERSION}"], check=True)
        (folder / "installed").touch()

    def parse(text):
        command = ["node", Path(__file__).with_name("check_asyncapi.cjs")]
        environment = os.environ | {"NODE_PATH": str(folder / "node_modules")}
        return json.loads(subprocess.check_output(command, input=text.encode(), env=environment))

    return parse


def test_the_committed_schemas_are_current():
    committed = {path.name: path.read_text(encoding="utf-8") for path in SCHEMAS.glob("*.json")}
    generated = documents()
    stale = sorted(name for name in committed | generated if committed.get(name) != generated.get(name))
    assert not stale, "run `make schemas`"


def test_each_schema_is_a_valid_json_schema():
    paths = list(SCHEMAS.glob("*.schema.json"))
    assert len(paths) == 13
    for path in paths:
        Draft202012Validator.check_schema(json.loads(path.read_bytes()))


def test_asyncapi_s_own_parser_accepts_the_document(parse_asyncapi):
    text = (SCHEMAS / "asyncapi.json").read_text(encoding="utf-8")
    parsed = parse_asyncapi(text)
    assert parsed["problems"] == []
    assert {address: len(names) for address, names in parsed["channels"].items()} == {
        "news.articles": 2,
        "news.events": 6,
        "news.topics": 5,
        "news.articles.dead-letter": 1,
    }
    assert parse_asyncapi(text.replace('"type": "integer"', '"type": "whole"'))["problems"]


@pytest.mark.parametrize(
    "change",
    [
        {"type": "event-renamed"},
        {"revision": "1"},
        {"first_published_at": "yesterday"},
        {"added": [{"id": "a"}]},
    ],
)
def test_a_wrong_message_is_invalid(change):
    message = json.loads(encode_message(harbour_story().messages[0]))
    for name in ("message", "event-created"):
        assert validator(name).is_valid(message)
        assert not validator(name).is_valid(message | change)


@pytest.mark.parametrize(
    ("record", "valid"),
    [
        ({"title": "Ferry resumes", "desk": "other fields are allowed"}, True),
        ({"text": "The ferry resumed.", "published_at": 1709544600, "id": 7}, True),
        ({"id": "a", "status": "retracted"}, True),
        ({"status": "retracted"}, False),
        ({"id": "a", "title": None}, False),
        ({"title": "Ferry resumes", "metadata": "x"}, False),
    ],
)
def test_the_article_schema_says_what_is_required(record, valid):
    assert validator("article").is_valid(record) == valid


def test_the_bundled_articles_are_valid():
    lines = (resources.files("newsloom") / "example.jsonl").read_bytes().splitlines()
    assert lines
    for line in lines:
        validator("article").validate(json.loads(line))


def churning_records(count):
    """Overlapping texts that keep being revised and retracted, so that clusters merge and split."""
    chance = random.Random(1)
    words = [f"{a}o{b}ak" for a in "bdfgklmnprtvz" for b in "bdgkmptz"]
    fields = {"language": "en", "published_at": "2024-03-04", "metadata": {"desk": 1}}
    yield {"id": "alone", "text": "Ferry resumes"} | fields
    yield {"id": "alone", "status": "retracted"}
    for _ in range(count):
        id, start = f"a{chance.randrange(150)}", chance.randrange(len(words))
        text = " ".join(chance.choices((words * 2)[start : start + 12], k=6))
        yield (
            {"id": id, "status": "retracted"} if chance.random() < 0.1 else {"id": id, "text": text} | fields
        )


def test_the_engine_s_messages_of_every_type_are_valid():
    clusterer, by_type = Clusterer(load_settings({"profile": "paper"})), defaultdict(list)
    for record in churning_records(200):
        for message in clusterer.feed(record) + clusterer.rebuild_topics():
            by_type[message_type(message)].append(json.loads(encode_message(message)))
    assert set(by_type) == {kind.__struct_config__.tag for kind in get_args(Message)}
    for name, messages in by_type.items():
        for message in messages[-5:]:
            validator(name).validate(message)
            validator("message").validate(message)
