import json
from http.client import HTTPConnection

import msgspec
import pytest

from newsloom.errors import NewsloomError
from newsloom.web import HttpError, PageServer, Response, json_response

JSON = {"Content-Type": "application/json"}


def raising(error):
    def route(request):
        raise error

    return route


@pytest.fixture
def saved():
    return []


@pytest.fixture
def server(saved):
    routes = {
        "GET /": lambda request: Response(b"<p>home", "text/html"),
        "GET /echo": lambda request: json_response(request.query),
        "POST /save": lambda request: json_response(saved.append(msgspec.json.decode(request.body))),
        "GET /conflict": raising(HttpError(409, "too late")),
        "GET /mendable": raising(NewsloomError("no such article")),
        "GET /bug": raising(KeyError("private detail")),
    }
    server = PageServer(routes, allowed_hosts=["Desk.example"], max_body_bytes=100)
    with server.in_background():
        yield server


def ask(server, path, body=None, headers=None):
    connection = HTTPConnection(*server.server_address)
    connection.request("GET" if body is None else "POST", path, body, headers or {})
    response = connection.getresponse()
    return response.status, response.read(), response.headers


def test_it_listens_on_loopback_with_a_strict_policy(server):
    status, body, headers = ask(server, "/echo?q=caf%C3%A9+noir")
    assert server.server_address[0] == "127.0.0.1"
    assert (status, json.loads(body)) == (200, {"q": "café noir"})
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "desk.example", "Origin": "https://desk.example"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "["}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, 403),
    ],
)
def test_other_names_and_sites_are_refused(server, headers, status):
    assert ask(server, "/", headers=headers)[0] == status


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (b"1", {"Content-Type": "text/plain"}, 415),
        (b"1" * 101, JSON, 413),
        (b"", JSON | {"Content-Length": "-1"}, 411),
        (b"{", JSON, 400),
        (b"1", JSON | {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
    ],
)
def test_a_bad_post_changes_nothing(server, saved, body, headers, status):
    assert (ask(server, "/save", body, headers)[0], saved) == (status, [])


def test_errors_are_told_apart_and_bugs_stay_private(server):
    answers = {path: ask(server, path)[:2] for path in ("/conflict", "/mendable", "/bug", "/missing")}
    assert [status for status, _ in answers.values()] == [409, 400, 500, 404]
    assert b"no such article" in answers["/mendable"][1]
    assert b"private" not in answers["/bug"][1]


def test_a_busy_port_is_a_clear_error(server):
    with pytest.raises(NewsloomError, match=r"cannot listen on 127\.0\.0\.1"):
        PageServer({}, port=server.server_address[1])


def test_only_its_own_page_can_post(server, saved, page):
    post = """([url, body]) =>
        fetch(url, {method: "POST", headers: {"Content-Type": "application/json"}, body})
        .then(response => response.status, () => "refused")"""
    page.goto(server.url)
    assert page.evaluate(post, [server.url + "save", '"own"']) == 200
    page.goto("about:blank")
    assert page.evaluate(post, [server.url + "save", '"foreign"']) == "refused"
    assert saved == ["own"]
