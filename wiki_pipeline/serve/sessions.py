"""Signed-in browsers. Each holds a random secret, which stands for a token until it expires or signs out."""

import hashlib
import hmac
import logging
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from wiki_pipeline.store.files import write_whole

FOLDER = "sessions"


class Session(msgspec.Struct, frozen=True):
    #: The token's hash, keyed with the secret. So a copy of the folder signs nobody in, and tells of no token.
    seal: str
    #: In seconds since 1970.
    expires: float


class Sessions:
    """One file each in the home, so that they outlive a restart and hold for every server of that home."""

    def __init__(self, home: Path) -> None:
        self._folder = home / FOLDER
        self._unwritten: dict[Path, Session] = {}

    def begin(self, token_digest: str, seconds: float) -> str:
        """Gives the secret."""
        secret = secrets.token_urlsafe(32)
        path, session = self._path(secret), Session(_seal(secret, token_digest), time.time() + seconds)
        try:
            self._forget_expired()
            # A home is kept in Git, and checking out an old commit must not sign anybody in again.
            write_whole(self._folder / ".gitignore", b"*\n")
            write_whole(path, msgspec.json.encode(session))
        except OSError as error:  # a home may be read-only
            logging.getLogger(__name__).warning("This sign-in lasts only until the server stops: %s", error)
            self._unwritten[path] = session
        return secret

    def token_of(self, secret: str, token_digests: Iterable[str]) -> str | None:
        """The one of these that began the session, if the session still lasts."""
        if session := self._live(self._path(secret)):
            return next((one for one in token_digests if hmac.compare_digest(session.seal, _seal(secret, one))), None)
        return None

    def end(self, secret: str) -> None:
        self._forget(self._path(secret))

    def _live(self, path: Path) -> Session | None:
        session = self._unwritten.get(path)
        with suppress(OSError, msgspec.DecodeError):
            session = session or msgspec.json.decode(path.read_bytes(), type=Session)
        return session if session and time.time() < session.expires else None

    def _forget_expired(self) -> None:
        for path in [*self._unwritten, *self._folder.glob("*.json")]:
            if not self._live(path):
                self._forget(path)

    def _forget(self, path: Path) -> None:
        if not self._unwritten.pop(path, None) and path.exists():
            path.unlink(missing_ok=True)

    def _path(self, secret: str) -> Path:
        return self._folder / f"{hashlib.sha256(secret.encode(errors='replace')).hexdigest()}.json"


def _seal(secret: str, token_digest: str) -> str:
    return hmac.new(secret.encode(errors="replace"), token_digest.encode(), "sha256").hexdigest()
