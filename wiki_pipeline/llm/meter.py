"""Admits requests under the token cap and the limits, and books what they cost."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from wiki_pipeline.llm import tokens
from wiki_pipeline.llm.errors import BudgetExhausted
from wiki_pipeline.llm.ledger import Account, Book, Lease, Ledger, Usage
from wiki_pipeline.settings.models import ModelSettings

# A live process renews its leases several times within this, so a killed one holds nobody up for long.
LEASE_SECONDS = 8.0
RATE_WINDOW_SECONDS = 60.0
_POLL_SECONDS = 0.05
_TEMPLATE_TOKENS = 64  # what a server's chat template adds
_SHORTEST_REPLY = 256
_ACCOUNTS_KEPT = 50


@dataclass
class Ticket:
    """Leave to send one request. Its holder writes down what the request cost."""

    id: str
    max_output: int
    #: Input and output tokens. While this is None, all that was reserved counts as spent.
    cost: tuple[int, int] | None = None
    #: How long the server asked everyone to wait.
    pause: float = 0


class Meter:
    """One model's door to the ledger."""

    def __init__(self, ledger: Ledger, settings: ModelSettings, build: str, cap: int | None) -> None:
        self._ledger = ledger
        self._settings = settings
        self._endpoint = f"{settings.name} at {settings.base_url.rstrip('/')}"
        self._build = build
        self._cap = cap

    @contextmanager
    def request(self, purpose: str, text: str, max_output: int, schema: str = "") -> Iterator[Ticket]:
        """Waits until a request with this text may be sent, and holds its place while it runs.

        Some servers put the schema in the prompt, and bill it. It is plain JSON, so its size holds no surprise.
        """
        most, generous = tokens.most(text + schema), tokens.generous(text) + tokens.likely(schema)
        while not (ticket := self._ledger.update(lambda book, now: self._admit(book, now, most, generous, max_output))):
            time.sleep(_POLL_SECONDS)
        done = threading.Event()
        threading.Thread(target=self._keep_alive, args=(ticket.id, done), daemon=True).start()
        try:
            yield ticket
        finally:
            done.set()
            self._ledger.update(lambda book, now: self._settle(book, now, ticket, purpose))

    def _admit(self, book: Book, now: float, most: int, generous: int, max_output: int) -> Ticket | None:
        _expire(book, now)
        reserved = most + _TEMPLATE_TOKENS + max_output
        if self._cap is not None:
            spent = book.accounts.get(self._build, Account()).spent
            in_flight = sum(lease.tokens for lease in book.leases.values() if lease.build == self._build)
            if spent + in_flight + reserved > self._cap:
                if in_flight:  # they will hand back most of what they reserved
                    return None
                # The last requests go one at a time, with a reply cut to what the cap leaves.
                needed = generous + _TEMPLATE_TOKENS
                reserved = self._cap - spent
                if reserved - needed < min(max_output, _SHORTEST_REPLY):
                    advice = "" if spent else " No build gets further until the cap is raised."
                    raise BudgetExhausted(
                        f"`budget.max_tokens` is {self._cap:,}: {spent:,} are spent, "
                        f"and the next request needs {needed + _SHORTEST_REPLY:,} to be free.{advice}"
                    )
                max_output = min(max_output, reserved - needed)
        paced = generous + max_output
        if not self._within_limits(book, now, paced):
            return None
        ticket = Ticket(uuid.uuid4().hex, max_output)
        book.leases[ticket.id] = Lease(self._build, self._endpoint, reserved, now + LEASE_SECONDS)
        if self._settings.requests_per_minute or self._settings.tokens_per_minute:
            book.recent.setdefault(self._endpoint, {})[ticket.id] = (now, paced)
        return ticket

    def _within_limits(self, book: Book, now: float, size: int) -> bool:
        limits = self._settings
        recent = [used for _, used in book.recent.get(self._endpoint, {}).values()]
        return (
            book.paused.get(self._endpoint, 0) <= now
            and sum(lease.endpoint == self._endpoint for lease in book.leases.values()) < limits.concurrency
            and not 0 < limits.requests_per_minute <= len(recent)
            and not (recent and 0 < limits.tokens_per_minute < sum(recent) + size)
        )

    def _keep_alive(self, lease_id: str, done: threading.Event) -> None:
        def renew(book: Book, now: float) -> None:
            if lease_id in book.leases:
                book.leases[lease_id].expires = now + LEASE_SECONDS

        while not done.wait(LEASE_SECONDS / 4):
            self._ledger.update(renew)

    def _settle(self, book: Book, now: float, ticket: Ticket, purpose: str) -> None:
        lease = book.leases.pop(ticket.id, None)
        account = _account(book, self._build, now)
        name = self._settings.name
        line = next((u for u in account.usage if (u.model, u.purpose) == (name, purpose)), None)
        if line is None:
            account.usage.append(line := Usage(name, purpose))
        line.calls += 1
        if ticket.cost:
            line.input_tokens += ticket.cost[0]
            line.output_tokens += ticket.cost[1]
            if ticket.id in (recent := book.recent.get(self._endpoint, {})):
                recent[ticket.id] = (recent[ticket.id][0], sum(ticket.cost))
        elif lease:
            account.forfeited += lease.tokens
        line.price = price(self._settings, line.input_tokens, line.output_tokens)
        if ticket.pause:
            book.paused[self._endpoint] = max(book.paused.get(self._endpoint, 0), now + ticket.pause)


def price(settings: ModelSettings, input_tokens: int, output_tokens: int) -> float | None:
    if settings.input_price is None and settings.output_price is None:
        return None
    millionths = input_tokens * (settings.input_price or 0) + output_tokens * (settings.output_price or 0)
    return round(millionths / 1e6, 6)


def _account(book: Book, build: str, now: float) -> Account:
    account = book.accounts.setdefault(build, Account())
    account.touched = now
    for old in sorted(book.accounts, key=lambda other: book.accounts[other].touched)[:-_ACCOUNTS_KEPT]:
        del book.accounts[old]
    return account


def _expire(book: Book, now: float) -> None:
    for lease_id, lease in list(book.leases.items()):
        if lease.expires < now:
            del book.leases[lease_id]
            _account(book, lease.build, now).forfeited += lease.tokens
    for endpoint, recent in book.recent.items():
        book.recent[endpoint] = {k: v for k, v in recent.items() if v[0] > now - RATE_WINDOW_SECONDS}
