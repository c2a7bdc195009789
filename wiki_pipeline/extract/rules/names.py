"""What looks like the name of a thing, and when two names are of one thing."""

import re
from functools import lru_cache

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.text.scripts import HAN

HAS_HAN = re.compile(f"[{HAN}]")
_IDENTIFIER = re.compile(r"[a-z][a-z0-9]*(?:[-_.][a-z0-9]+)*")
_NAME = re.compile(r"[^\W\d_][\w .+/&'-]{0,59}")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+")
#: A noun that says what kind of thing a name is.
KIND = r"(?:@{subjects.kinds}|@{subjects.components})"
_FILLER = r"(?:@{subjects.vague}|@{subjects.aspects}|[\W\d])"


@lru_cache(maxsize=4096)
def squashed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def is_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name))


@lru_cache(maxsize=4096)
def same(name: str, other: str, lexicon: Lexicon) -> bool:
    """Whether the names differ only in spelling, number, or a noun such as "plugin" after one of them."""
    one, two = (squashed(text).removesuffix("s") for text in (name, other))
    stems = (squashed(without_kind(text, lexicon)).removesuffix("s") for text in (other, name))
    return bool(one) and (one == two or any(a == b for a, b in zip((one, two), stems, strict=True)))


@lru_cache(maxsize=4096)
def kind_of(name: str, lexicon: Lexicon) -> str:
    """The noun such as "service" that ends the name, or ""."""
    found = lexicon.regex(rf"{KIND}\Z").search(re.sub("[-_]", " ", name))
    return name[found.start() :] if found else ""


def without_kind(name: str, lexicon: Lexicon) -> str:
    return name[: len(name) - len(kind_of(name, lexicon))].strip(" -_\n")


@lru_cache(maxsize=4096)
def is_task(heading: str, lexicon: Lexicon) -> bool:
    """Whether a heading says what to do: "Set up SSO", "Rotating the keys", "配置路由"."""
    if lexicon.opens("procedures.hints", heading) and lexicon.occurs("subjects.function_words", heading):
        return True
    if HAS_HAN.match(heading):
        verb = lexicon.regex("@{procedures.verbs}").match(heading)
        return bool(verb) and not lexicon.regex(KIND).fullmatch(heading, verb.end() if verb else 0)
    first, *rest = heading.split() or [""]
    is_noun = len(rest) == 1 and (kind_of(rest[0], lexicon) == rest[0] or rest[0].endswith(("ing", "tion")))
    if not rest or (is_noun and not lexicon.lists("procedures.chores", first)):
        return False  # "Search Service", "Load Balancing"
    stem = first.lower().removesuffix("ing")
    return any(
        lexicon.lists("procedures.verbs", verb) for verb in (stem, f"{stem}e", stem[:-1] * first.endswith("ing"))
    )


def is_aspect(heading: str, lexicon: Lexicon) -> bool:
    """Whether a heading names a part of a page: "Overview", "Example usage", "Redis options"."""
    return is_generic(heading, lexicon) or any(
        lexicon.closes("subjects.aspects", form) for form in (heading, heading.removesuffix("s"))
    )


def is_generic(heading: str, lexicon: Lexicon) -> bool:
    """Whether every word of a heading could stand in any document."""
    return not specific_part(heading, lexicon)


@lru_cache(maxsize=4096)
def specific_part(heading: str, lexicon: Lexicon) -> str:
    """The heading without the words that any document could use."""
    filler = lexicon.regex(_FILLER)
    if HAS_HAN.search(heading):
        return " ".join(lexicon.regex(r"@{subjects.aspects}|@{subjects.vague}|[^\w.-]").sub(" ", heading).split())
    words = (word.strip("()[]:,.?!") for word in heading.replace("(s)", "").split())
    return " ".join(
        word
        for word in words
        if re.search(r"[^\W\d]", word) and not (filler.fullmatch(word) or filler.fullmatch(word.removesuffix("s")))
    )


def is_name(text: str, lexicon: Lexicon) -> bool:
    """Whether the words could be a name, as against a clause, a task or a part of a page."""
    return (
        bool(_NAME.fullmatch(text))
        and len(text.split()) <= 5
        and len(HAS_HAN.findall(text)) <= 12
        and not lexicon.occurs("subjects.function_words", text.removesuffix(" A"))
        and not is_generic(text, lexicon)
    )


def abbreviates(short: str, long: str) -> bool:
    """Whether the letters are the words' initials, as "SSO" is of "single sign-on"."""
    letters = squashed(short.removesuffix("s") if short[:-1].isupper() else short)
    words = [word.lower() for word in _WORDS.findall(long)]
    major = [word for word in words if word not in ("of", "and", "the", "for", "to")]
    spaced = long.lower().split()
    return len(letters) > 1 and any(letters == "".join(word[0] for word in way) for way in (words, major, spaced))


def share_a_word(name: str, other: str) -> bool:
    """Whether a word of one starts like a word of the other: "auth-service" and "Authentication"."""
    one, two = ({word.lower()[:4] for word in _WORDS.findall(text) if len(word) > 1} for text in (name, other))
    return bool(one & two) or squashed(name) in squashed(other)
