"""Seeded corpora of service manuals, of any size."""

import random
from pathlib import Path

_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in ("a", "e", "i", "o", "u", "an", "or")]
_THINGS = "orders invoices sessions parcels refunds reports images prices alerts tickets accounts routes".split()  # noqa: SIM905
_VERBS = "stores checks routes signs counts ranks merges expires archives exports".split()  # noqa: SIM905


def name(number: int) -> str:
    """Distinct for each number, and no more alike than real names are."""
    scrambled = number * 7919 % len(_SYLLABLES) ** 3
    word = "".join(_SYLLABLES[scrambled // len(_SYLLABLES) ** place % len(_SYLLABLES)] for place in range(3))
    return f"{word}-{_THINGS[number % len(_THINGS)]}"


def path(folder: Path, number: int) -> Path:
    return folder / f"team-{number // 100:03}" / f"{name(number)}.md"


def manual(number: int, total: int) -> str:
    """Four sections and about 1,000 characters. Every manual names service 0."""
    chance, me = random.Random(number), name(number)
    other = name(chance.randrange(total))

    def sentence() -> str:
        verb, (one, two) = chance.choice(_VERBS), chance.sample(_THINGS, 2)
        return f"Every {chance.randint(2, 90)} minutes it {verb} the {one} that arrived with late {two}."

    rows = "".join(
        f"| {thing}_limit | integer | {chance.randint(1, 999)} | The most {thing} in one batch. |\n"
        for thing in chance.sample(_THINGS, 3)
    )
    return f"""# {me}

{me} is a service that {chance.choice(_VERBS)} {chance.choice(_THINGS)}. {me} depends on {name(0)}.
{me} calls {other}.

## Configuration

| Name | Type | Default | Description |
|---|---|---|---|
{rows}
## How to restart

Follow these steps:

1. Drain {me} of its {chance.choice(_THINGS)}.
2. Run `deploy restart {me}`.
3. Watch its dashboard for {chance.randint(2, 30)} minutes.

## Background

{" ".join(sentence() for _ in range(5))}
"""


def write(folder: Path, total: int) -> Path:
    for number in range(total):
        path(folder, number).parent.mkdir(parents=True, exist_ok=True)
        path(folder, number).write_text(manual(number, total))
    return folder


def edit(folder: Path, number: int) -> None:
    """Adds a sentence to the last section."""
    with path(folder, number).open("a") as file:
        file.write(f"It was last moved to rack {random.randrange(10**6)}.\n")
