"""How often each caller may ask."""

import time
from collections import Counter
from collections.abc import Hashable

_MINUTE = 60


class Rates:
    """Counts for the current minute alone, so a flood of new callers is soon forgotten."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._requests: Counter[Hashable] = Counter()

    def wait_of(self, caller: Hashable, per_minute: int) -> int:
        """Counts a request, and gives the seconds that its caller must wait: 0 if it is within the limit."""
        now = time.monotonic()
        if now - self._began >= _MINUTE:
            self._began, self._requests = now, Counter()
        self._requests[caller] += 1
        return 0 if self._requests[caller] <= per_minute else int(self._began + _MINUTE - now) + 1
