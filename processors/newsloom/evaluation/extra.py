"""The libraries that only baselines and figures need."""

from importlib.util import find_spec

from newsloom.errors import NewsloomError


def require(library: str, purpose: str) -> None:
    """Call before long work, and before importing `library`."""
    if find_spec(library) is None:
        raise NewsloomError(f"{purpose} need {library}; install it with: pip install 'newsloom[evaluation]'")
