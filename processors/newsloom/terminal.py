"""Keeps other people's text from acting on a terminal."""

import re

# C0 and C1 controls, line separators, and the marks that reorder text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` on one line, with each control character spelled as a JSON escape.

    Compact JSON stays the same JSON, so this serves for both kinds of output.
    """
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
