"""The two tiers of models, as the stages see them."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.llm import tokens
from wiki_pipeline.llm.errors import ModelFailed
from wiki_pipeline.llm.ledger import Account, Usage, open_ledger
from wiki_pipeline.llm.meter import Meter, price
from wiki_pipeline.runtime import progress
from wiki_pipeline.settings.models import ModelSettings

if TYPE_CHECKING:
    from pydantic import BaseModel

    from wiki_pipeline.llm.client import Client

S = TypeVar("S", bound="BaseModel")
T = TypeVar("T")
R = TypeVar("R")

#: The share of a model's context that input may fill.
INPUT_SHARE = 0.7
#: How long a reply usually is, beside the text that it answers.
REPLY_SHARE = 0.3


class Models:
    """`build` is the id that the runs of one build share. Calls outside a build have limits but no cap.

    Given `unsent`, nothing is sent: each call adds its likely cost to that list, and fails.
    """

    def __init__(self, home: Home, build: str | None = None, unsent: list[Usage] | None = None) -> None:
        self._home = home
        self.build = build or ""
        tiers = home.settings.models
        self.extract, self.compile = (
            Model(home, f"models.{tier}", settings, self.build, unsent) if settings else None
            for tier, settings in (("extract", tiers.extract), ("compile", tiers.compile))
        )

    def usage(self) -> list[Usage]:
        """What this build has spent so far, in all of its processes."""
        if not (self.extract or self.compile):
            return []
        account = open_ledger(self._home).read().accounts.get(self.build, Account())
        return sorted(account.usage, key=lambda line: (line.purpose, line.model))


class Model:
    def __init__(
        self, home: Home, table: str, settings: ModelSettings, build: str, unsent: list[Usage] | None = None
    ) -> None:
        self.home = home
        self.settings = settings
        self.name = settings.name
        #: What decides its replies. The address does not: a server may move.
        self.fingerprint = fingerprint(settings.name, settings.revision, settings.options)
        self.max_input_tokens = int(settings.context_tokens * INPUT_SHARE)
        self.max_output_tokens = settings.max_output_tokens or min(
            settings.context_tokens - self.max_input_tokens, 8192
        )
        self.table = table
        self._unsent = unsent
        self._build = build
        self._client: Client | None = None
        self._lock = threading.Lock()

    def may_read(self, confidential: bool) -> bool:
        return self.settings.trusted or not confidential

    def ask(self, purpose: str, system: str, user: str, schema: type[S], confidential: bool = False) -> S:
        """The model's reply. The same question is paid for once."""
        reply = self.recall(purpose, system, user, schema) if self.may_read(confidential) else None
        if reply is None:
            reply = self.call(purpose, system, user, schema, confidential)
            self.home.store.write(self._entry(purpose, system, user, schema), reply.model_dump_json().encode())
        return reply

    def recall(self, purpose: str, system: str, user: str, schema: type[S]) -> S | None:
        """What `ask` would return without a call, if anything."""
        data = self.home.store.read(self._entry(purpose, system, user, schema))
        return schema.model_validate_json(data) if data else None

    def call(
        self,
        purpose: str,
        system: str,
        user: str,
        schema: type[S],
        confidential: bool = False,
        reply_share: float = REPLY_SHARE,
    ) -> S:
        """`ask` without the cache, for callers that keep replies in their own way."""
        if not self.may_read(confidential):
            raise ModelFailed(f"the text is confidential, and `{self.table}.trusted` is not set")
        if self._unsent is not None:
            sent = tokens.likely(system + str(schema.model_json_schema()) + user)
            written = min(int(tokens.likely(user) * reply_share) + 30, self.max_output_tokens)
            self._unsent.append(Usage(self.name, purpose, 1, sent, written, price(self.settings, sent, written)))
            raise ModelFailed("this is a dry run")
        return self._connect().complete(purpose, system, user, schema)

    @property
    def refuses_schemas(self) -> bool:
        """Whether the server has turned down a JSON schema, which now goes in the prompt."""
        return self._connect().refuses_schemas

    def map(self, work: Callable[[T], R], items: Iterable[T], task: str = "") -> list[R | ModelFailed]:
        """`work(item)` for each item, as many at once as the settings allow, with results in order.

        A `ModelFailed` stands in for its result. Any other error, such as `BudgetExhausted`, is raised
        once the requests in flight have come back and been cached.
        """
        errors: list[BaseException] = []

        def attempt(item: T) -> Any:
            try:
                return None if errors else work(item)
            except ModelFailed as failure:
                return failure
            except Exception as error:
                errors.append(error)

        pool = ThreadPoolExecutor(self.settings.concurrency)
        try:
            futures = [pool.submit(attempt, item) for item in items]
            is_shown = task and futures and self._unsent is None
            if is_shown:
                progress.report(task, 0, len(futures))
            for done, _ in enumerate(as_completed(futures), 1):
                if is_shown and not errors:
                    progress.report(task, done, len(futures))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        if errors:
            raise errors[0]
        return [future.result() for future in futures]

    def _entry(self, purpose: str, system: str, user: str, schema: "type[BaseModel]") -> str:
        key = fingerprint(self.fingerprint, system, user, schema_fingerprint(schema))
        return f"replies/{purpose}/{key}.json"

    def _connect(self) -> "Client":
        with self._lock:
            if self._client is None:
                from wiki_pipeline.llm.client import Client  # its libraries take seconds to import

                cap = self.home.settings.budget.max_tokens if self._build else None
                meter = Meter(open_ledger(self.home), self.settings, self._build, cap)
                self._client = Client(self.settings, self.table, meter, self.max_output_tokens, self.home.vocabulary)
            return self._client


@cache
def schema_fingerprint(schema: "type[BaseModel]") -> str:
    return fingerprint(schema.model_json_schema())
