"""One structured request over HTTP, with bounded retries and every fault given its name."""

import logging
import random
import re
import threading
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, TypeVar

import instructor
import openai
from instructor.core import InstructorRetryException
from instructor.v2.core.json import extract_json_from_codeblock
from openai.types.chat import ChatCompletion
from pydantic import BaseModel, ValidationError

from wiki_pipeline.errors import WikiError
from wiki_pipeline.llm import endpoint, tokens
from wiki_pipeline.llm.errors import BudgetExhausted, ModelFailed, TooLong
from wiki_pipeline.llm.meter import Meter, Ticket
from wiki_pipeline.settings.models import ModelSettings

S = TypeVar("S", bound=BaseModel)

BACKOFF_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 120
_CONNECT_SECONDS = 4
# After this many calls in a row have used up their retries, the others fail at once for a while.
_FAILURES_BEFORE_REST = 8
_REST_SECONDS = 30

_PAST_CONTEXT = re.compile(
    r"context.{0,20}(length|window|size)|too (long|large|many tokens)|maximum (model|input) length", re.I
)
_NO_SCHEMA = re.compile(r"response.format|schema|structured|grammar|guided", re.I)
_THINKING = re.compile(r"\A(?!\s*\{).*?</think(ing)?>|\A\s*<think(ing)?>.*", re.S)

# It logs every fault as an error, and here each is raised with a better message.
logging.getLogger("instructor").setLevel(logging.CRITICAL)


class _Transient(Exception):
    """Worth another try."""


class _Adjusted(Exception):
    """The server refused something that requests will now leave out."""


class Client:
    def __init__(self, settings: ModelSettings, table: str, meter: Meter, max_output: int) -> None:
        self._settings = settings
        self._table = table
        self._meter = meter
        self._max_output = max_output
        self._host = endpoint.host(settings, table)
        self._key = endpoint.key(settings, table)
        # Retries are ours: the two libraries' defaults multiply to twelve requests, none of them metered.
        self._openai = openai.OpenAI(
            base_url=settings.base_url,
            api_key=self._key or "none",  # without one, the library would send $OPENAI_API_KEY
            max_retries=0,
            timeout=openai.Timeout(settings.timeout_seconds, connect=_CONNECT_SECONDS),
        )
        self._refused: frozenset[str] = frozenset()
        self._lock = threading.Lock()
        self._has_answered = False
        self._failures = 0
        self._resting_until = 0.0

    def complete(self, purpose: str, system: str, user: str, schema: type[S]) -> S:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        while True:  # ends, since each adjustment is made once
            refused = self._refused
            mode = instructor.Mode.MD_JSON if "response_format" in refused else instructor.Mode.JSON_SCHEMA
            create: Any = instructor.patch(create=partial(self._send, purpose, refused), mode=mode)
            try:
                # One retry, in which the model is shown what was wrong with its reply.
                return create(response_model=schema, messages=messages, max_retries=1)
            except InstructorRetryException as error:  # it wraps whatever went wrong
                cause = error.__cause__
                if isinstance(cause, ValidationError):
                    first = cause.errors()[0]
                    where = ".".join(map(str, first["loc"])) or "the reply"
                    raise ModelFailed(f"the reply does not fit the schema ({where}: {first['msg']})") from None
                if not isinstance(cause, _Adjusted):
                    raise cause or error from None

    def _send(self, purpose: str, refused: frozenset[str], **request: Any) -> ChatCompletion:
        if time.monotonic() < self._resting_until:
            raise ModelFailed(f"{self._host} failed {_FAILURES_BEFORE_REST} calls in a row")
        for attempt in range(self._settings.retries + 1):
            if attempt:
                time.sleep(BACKOFF_SECONDS * min(2 ** (attempt - 1), 32) * random.uniform(1, 1.5))
            try:
                completion = self._attempt(purpose, refused, request)
            except _Transient as fault:
                reason = str(fault)
            else:
                self._failures = 0
                return completion
        self._failures += 1
        if self._failures >= _FAILURES_BEFORE_REST:
            self._resting_until = time.monotonic() + _REST_SECONDS
        raise ModelFailed(f"{reason} (tries: {attempt + 1})")

    def _attempt(self, purpose: str, refused: frozenset[str], request: dict[str, Any]) -> ChatCompletion:
        prompt = "\n".join(message["content"] or "" for message in request["messages"])
        schema = str(request.get("response_format", ""))
        with self._meter.request(purpose, prompt, self._max_output, schema) as ticket:
            limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
            body = ({} if "temperature" in refused else {"temperature": 0}) | self._settings.options
            body = {name: value for name, value in body.items() if not name.startswith("max_")}
            try:
                completion = self._openai.chat.completions.create(
                    model=self._settings.name, extra_body=body | {limit: ticket.max_output}, **request
                )
            except openai.APIStatusError as error:
                ticket.cost = (0, 0)
                raise self._explain(error, refused, ticket) from None
            except openai.APIConnectionError as error:
                raise self._explain_silence(error, ticket) from None
            except ValueError:
                raise _Transient(f"{self._host} sent a reply that is not JSON") from None
            return self._accept(completion, prompt, ticket)

    def _accept(self, completion: Any, prompt: str, ticket: Ticket) -> ChatCompletion:
        """Books a reply, and leaves only its JSON in it."""
        if not isinstance(completion, ChatCompletion):
            ticket.cost = (0, 0)
            if self._has_answered:
                raise _Transient(f"{self._host} sent something other than a chat completion")
            raise self._wrong_url("it does not answer with chat completions")
        self._has_answered = True
        choice = completion.choices[0] if completion.choices else None
        content = choice.message.content if choice and choice.message else None
        content = content if isinstance(content, str) else ""
        read = getattr(completion.usage, "prompt_tokens", None) or tokens.likely(prompt)
        ticket.cost = (read, getattr(completion.usage, "completion_tokens", None) or tokens.likely(content))
        completion.usage = None  # instructor adds it up, and trips over the partial ones that proxies send
        if choice is None or choice.message is None:
            raise _Transient(f"{self._host} sent a reply with no message")
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise ModelFailed(f"the model refused: {_brief(choice.message.refusal or 'content filter')}")
        if choice.finish_reason == "length":
            if ticket.max_output < self._max_output:
                raise BudgetExhausted("`budget.max_tokens` left too little room for a whole reply.")
            raise TooLong(f"the reply was cut off; see `{self._table}.max_output_tokens`")
        # Ollama drops input past its context without a word. Only the suspiciously round count shows it.
        if read > 1000 and (read + 8) % 1024 <= 16 and read < tokens.likely(prompt) * 0.85:
            raise TooLong(f"the server read only {read:,} tokens; see `{self._table}.context_tokens`")
        # Servers that accept a schema and ignore it send fences and reasoning in any mode.
        choice.message.content = _THINKING.sub("", content, count=1)
        with suppress(ValueError):
            choice.message.content = extract_json_from_codeblock(choice.message.content)
        return completion

    def _explain(self, error: openai.APIStatusError, refused: frozenset[str], ticket: Ticket) -> Exception:
        status, table, text = error.status_code, self._table, error.response.text
        said = error.body.get("message", text) if isinstance(error.body, dict) else text
        said = f"HTTP {status}: {_brief(str(said).replace(self._key, '***') if self._key else str(said))}"
        if status == 401 or (status == 403 and not self._has_answered):
            variable = endpoint.key_variable(self._settings, table)
            problem = f"refused the key in ${variable}" if self._key else f"wants a key: set ${variable}"
            return WikiError(
                f"`{table}`: {self._host} {problem} (HTTP {status}). "
                f"`{table}.api_key_env` can name another variable, such as OPENAI_API_KEY."
            )
        if status == 402 or "insufficient_quota" in text:
            return WikiError(f"`{table}`: the account at {self._host} has no credit left ({said}).")
        if status in (400, 404) and re.search(r"model.{0,100}(not found|not exist)|invalid model", text, re.I):
            return WikiError(f'`{table}.name`: {self._host} has no model "{self._settings.name}" ({said}).')
        if status in (404, 405):
            return self._wrong_url(said)
        if status == 429 or status == 503:
            ticket.pause = _retry_after(error.response.headers.get("retry-after", ""))
            if ticket.pause > _LONGEST_WAIT_SECONDS:
                wait, ticket.pause = ticket.pause, 0
                self._resting_until = time.monotonic() + _REST_SECONDS
                return ModelFailed(f"{self._host} asks for a wait of {wait:,.0f} s ({said})")
            return _Transient(said)
        if status == 413 or _PAST_CONTEXT.search(text):
            return TooLong(f"the input is past the model's context; see `{table}.context_tokens` ({said})")
        if feature := self._unsupported(status, text, refused):
            with self._lock:
                self._refused |= {feature}
            return _Adjusted()
        return _Transient(said) if status >= 500 or status in (408, 409) else ModelFailed(said)

    def _unsupported(self, status: int, text: str, refused: frozenset[str]) -> str | None:
        """The part of the request that the server seems not to know."""
        suspects = {
            "max_tokens": "max_completion_tokens" in text,
            "temperature": "temperature" in text,
            # Not every server says what it dislikes, so the schema is the first thing to go.
            "response_format": _NO_SCHEMA.search(text) or (status in (400, 422) and not self._has_answered),
        }
        return next((name for name, named in suspects.items() if named and name not in refused), None)

    def _explain_silence(self, error: openai.APIConnectionError, ticket: Ticket) -> Exception:
        cause = error.__cause__
        if type(cause).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError", "UnsupportedProtocol"):
            ticket.cost = (0, 0)
            if not self._has_answered:
                return self._wrong_url(f"cannot connect: {cause}")
        if isinstance(error, openai.APITimeoutError):
            return _Transient(f"no reply in time; see `{self._table}.timeout_seconds`")
        return _Transient(f"the connection to {self._host} broke: {cause}")

    def _wrong_url(self, why: str) -> WikiError:
        return WikiError(
            f"`{self._table}.base_url`: no model answers at {self._host} ({why}). "
            "Check that the server runs, and that the URL ends as it documents, usually in /v1."
        )


def _retry_after(header: str) -> float:
    """Seconds to wait. The header holds either those or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0


def _brief(text: str) -> str:
    return " ".join(text.split())[:200]
