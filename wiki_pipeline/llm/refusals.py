"""What a server's error means, for chat and embeddings alike. Providers differ in status and in wording."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import openai

from wiki_pipeline.errors import WikiError
from wiki_pipeline.llm import endpoint
from wiki_pipeline.settings.models import ModelSettings
from wiki_pipeline.vocabulary import Vocabulary

LONGEST_WAIT_SECONDS = 120
_WAIT_IN_BODY = re.compile(r'(?:"retryDelay":\s*"|(?:retry|try again) in )(\d+(?:\.\d+)?)(m?s)\b', re.I)


class Refusal:
    def __init__(
        self, error: openai.APIStatusError, settings: ModelSettings, table: str, vocabulary: Vocabulary
    ) -> None:
        self.status, self.text = error.status_code, error.response.text
        self._headers = error.response.headers
        self._settings, self._table = settings, table
        self._phrases = vocabulary.load("providers")
        self._key = endpoint.key(settings, table)
        message = _message(error.body) or self.text
        #: The server's own words, fit to show.
        self.said = f"HTTP {self.status}: {brief(message.replace(self._key, '***') if self._key else message)}"

    def says(self, fault: str) -> bool:
        """Whether the body has one of that fault's phrases in `providers.toml`."""
        text = f"{self.text} {self.said}".lower()  # JSON may escape what is not ASCII
        return any(phrase.lower() in text for phrase in self._phrases[fault])

    def of_the_account(self, *, has_answered: bool) -> WikiError | None:
        """The fault in the key or the account, which no other request would escape."""
        table, host = self._table, endpoint.host(self._settings, self._table)
        if self.status == 402 or self.says("unpaid"):
            return WikiError(f"`{table}`: the account at {host} has no credit left ({self.said}).")
        # After an answer, a 403 is more likely a firewall that dislikes one document.
        if self.status == 401 or (self.status == 403 and not has_answered) or self.says("bad_key"):
            variable = endpoint.key_variable(self._settings, table)
            problem = f"refused the key in ${variable}" if self._key else f"wants a key: set ${variable}"
            return WikiError(
                f"`{table}`: {host} {problem} (HTTP {self.status}). "
                f"`{table}.api_key_env` can name another variable, such as OPENAI_API_KEY."
            )
        return None

    @property
    def is_passing(self) -> bool:
        return self.status >= 500 or self.status in (408, 409, 429)

    @property
    def wait(self) -> float:
        """The seconds that the server asks for. `Retry-After` holds those or a date; Gemini uses the body."""
        header = self._headers.get("retry-after", "")
        with suppress(ValueError):
            return max(0.0, float(header))
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
        waits = (float(n) / (1000 if unit == "ms" else 1) for n, unit in _WAIT_IN_BODY.findall(self.text))
        return max(waits, default=0)


def _message(body: object) -> str:
    """Gemini wraps its error in a list."""
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        return _message(body.get("message") or body.get("error"))
    return body if isinstance(body, str) else ""


def brief(text: str) -> str:
    return " ".join(text.split())[:200]
