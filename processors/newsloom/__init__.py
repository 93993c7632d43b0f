"""newsloom turns news articles into events and topics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from newsloom.api import Clusterer, Refused, cluster
    from newsloom.errors import BadInput, NewsloomError
    from newsloom.messages import decode_message, encode_message
    from newsloom.settings import load_settings
    from newsloom.view import View

# Imported on first use, so that a consumer or `--help` does not wait for the compiler.
_HOMES = {
    "BadInput": "errors",
    "Clusterer": "api",
    "NewsloomError": "errors",
    "Refused": "api",
    "View": "view",
    "cluster": "api",
    "decode_message": "messages",
    "encode_message": "messages",
    "load_settings": "settings",
}
__all__ = [
    "BadInput",
    "Clusterer",
    "NewsloomError",
    "Refused",
    "View",
    "cluster",
    "decode_message",
    "encode_message",
    "load_settings",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'newsloom' has no attribute {name!r}")
    return getattr(import_module(f"newsloom.{_HOMES[name]}"), name)
