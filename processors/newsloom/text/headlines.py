"""Takes a publisher's decorations off a headline."""

import re
from functools import lru_cache

_SEPARATOR = re.compile(r"(\s+(?:[-–—·•»]|::|--)\s+|\s*[|｜]\s*|:\s+)")
_SEPARATING_MARK = re.compile("[-–—·•»|｜:]")
_LABELS = (
    "update|updated|corrected|correction|refile|rpt|wrapup|breaking|breaking news|just in|urgent|exclusive|"
    "live|watch|video|photos?|última hora|urgente|vídeo|fotos?|uživo|ekskluzivno|eilmeldung"
)
_LEADING_LABELS = re.compile(rf"^(?:(?:{_LABELS})(?: \d+)?(?:\s*[:|]|\s+[-–—]|-(?=(?-i:[A-Z])))\s*)+", re.I)
_BRACKETED_LABEL = re.compile(rf"[(\[](?:{_LABELS})(?: \d+)?[)\]]", re.I)
_DOMAIN = re.compile(r"[\w.-]+\.[a-z]{2,}")
_NOT_LETTERS = re.compile(r"[\W_]+")
_MIN_HEADLINE_WORDS, _MAX_NAME_WORDS, _MAX_LINKING_WORD = 3, 7, 3
_MAX_LENGTH = 500


def bare_headline(title: str, source: str | None) -> str:
    """`title` without labels such as "UPDATE 2-" and without the publisher's name at either end.

    It errs on the side of keeping: the engine drops a part that goes on to recur under other stories.
    """
    if len(title) > _MAX_LENGTH:
        return title
    parts = _unlabelled_parts(title)
    if len(parts) == 1:
        return parts[0]
    if _is_source(parts[0], source) and len("".join(parts[2:]).split()) >= _MIN_HEADLINE_WORDS:
        parts = parts[2:]
    while len(parts) > 1 and _is_suffix(parts[-1], parts[-2], "".join(parts[:-2]), source):
        parts = parts[:-2]
    return "".join(parts)


@lru_cache(maxsize=4096)
def _unlabelled_parts(title: str) -> tuple[str, ...]:
    """The parts and the separators between them, in turn."""
    title = _BRACKETED_LABEL.sub("", _LEADING_LABELS.sub("", title)).strip() or title
    return tuple(_SEPARATOR.split(title)) if _SEPARATING_MARK.search(title) else (title,)


def _is_suffix(part: str, separator: str, before: str, source: str | None) -> bool:
    words, earlier_words = part.split(), before.split()
    if separator.startswith(":") or len(words) > _MAX_NAME_WORDS:
        return False
    if _is_source(part, source) or _DOMAIN.fullmatch(part):
        return True
    if len(earlier_words) < _MIN_HEADLINE_WORDS or not _is_capitalised(words):
        return False
    # Where every word has a capital, only its length tells a name from the rest of the headline.
    return not _is_capitalised(earlier_words) or len(words) < len(earlier_words)


def _is_capitalised(words: list[str]) -> bool:
    long_words = [word for word in words if len(word) > _MAX_LINKING_WORD]
    return any(word[0].isupper() for word in words) and not any(word[0].islower() for word in long_words)


def _is_source(part: str, source: str | None) -> bool:
    """Whether `part` spells the source, as "The Daily Planet" does `www.dailyplanet.com`."""
    name = _letters(part)
    return bool(name and source) and name in map(_letters, [source or "", *(source or "").split(".")])


def _letters(name: str) -> str:
    return _NOT_LETTERS.sub("", name.casefold()).removeprefix("the")
