"""The errors that users are meant to read."""


class NewsloomError(Exception):
    """A problem that the user can mend; commands print it without a traceback."""


class SettingsError(NewsloomError):
    """A setting is unknown, or its value cannot be used."""


class StateError(NewsloomError):
    """Stored state cannot be continued; the message says what to do."""


class BadInput(NewsloomError, ValueError):
    """One record cannot become an article.

    `cause` is one of a few fixed words, fit for a metric's label; the message has the details.
    """

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message
