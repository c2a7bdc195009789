"""Failures that a user can act on. Every surface shows their message and no traceback."""


class WikiError(Exception):
    """The request failed and nothing changed. The message names the cause."""


class NotFound(WikiError):
    """No such thing exists for this reader. Hidden and absent things give the same message."""


class Unreadable(WikiError):
    """One document cannot be read. The rest of the build goes on without it."""

    def __init__(self, reason: str, *, lasting: bool = True) -> None:
        super().__init__(reason)
        #: False when the same bytes may read well next time, as after a time-out.
        self.lasting = lasting


class UnreadableRestriction(Unreadable):
    """A document says who may read it, in a way that cannot be read. Its last good content is hidden."""


class NothingToRead(Unreadable):
    """A file turns out to be no document, as a picture without text does. It is skipped, and has not failed."""
