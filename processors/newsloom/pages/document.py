"""Assembles the page from its assets, as one file or as a server's routes."""

import base64
import gzip
import hashlib
import html
from importlib import resources
from string import Template

import msgspec

from newsloom.pages.board import Board
from newsloom.web import Response, Route, json_response

# They become one script with one scope, so that the report needs no second file.
_SCRIPTS = ("dom", "format", "store", "search", "place", "charts", "list", "detail", "keys", "feed", "main")
_STYLES = ("frame", "list", "detail")


def report_page(board: Board, title: str) -> bytes:
    """One HTML file whose own policy lets it load nothing, and run only its own script."""
    script, style = _joined(_SCRIPTS, "js"), _joined(_STYLES, "css")
    policy = (
        f"default-src 'none'; script-src '{_digest(script)}'; style-src '{_digest(style)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    everything = msgspec.json.encode(msgspec.structs.replace(board.changes(), cursor=""))
    # In base64 no article text can end the element that holds it.
    cards = base64.b64encode(gzip.compress(everything, 3, mtime=0)).decode()
    return _page(
        title,
        head=f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<style>{style}</style>',
        tail=f'<script type="text/plain" id="cards">{cards}</script>\n'
        f'<script type="module">{script}</script>',
    )


def live_routes(board: Board, title: str) -> dict[str, Route]:
    """The page, and `changes`, which it polls. Its addresses are relative, to work behind a proxy."""
    page = _page(
        title,
        head='<link rel="stylesheet" href="page.css">',
        tail='<script type="module" src="page.js"></script>',
    )
    script, style = _joined(_SCRIPTS, "js").encode(), _joined(_STYLES, "css").encode()
    return {
        "GET /": lambda request: Response(page, "text/html"),
        "GET /page.js": lambda request: Response(script, "text/javascript"),
        "GET /page.css": lambda request: Response(style, "text/css"),
        "GET /changes": lambda request: json_response(board.changes(request.query.get("cursor", ""))),
    }


def _page(title: str, *, head: str, tail: str) -> bytes:
    page = Template(_asset("page.html")).substitute(title=html.escape(title), head=head, tail=tail)
    return page.encode(errors="replace")


def _joined(names: tuple[str, ...], suffix: str) -> str:
    return "\n".join(_asset(f"{name}.{suffix}") for name in names)


def _asset(name: str) -> str:
    return (resources.files("newsloom.pages") / "assets" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
