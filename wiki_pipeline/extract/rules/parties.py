"""The people, teams and addresses that own things, and the labels that introduce them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from wiki_pipeline import markup
from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.records import Kind

#: An e-mail address, a channel or a handle.
ADDRESS = r"(?:[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|#[^\W\d][\w-]*|@\w(?:[\w./-]*\w)?)"
_ADDRESS = re.compile(ADDRESS)
_ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")
_SEPARATOR = re.compile(r"[,;，；、]| / | or ")
_NAME = re.compile(r"\w[\w .&/'’-]{1,59}")
_JOINT = re.compile(r" (?:and|for) (?=[A-Z])")
_LONGEST, _MOST_WORDS = 300, 6


def is_address(words: str) -> bool:
    return bool(_ADDRESS.fullmatch(words))


def is_nobody(words: str, lexicon: Lexicon) -> bool:
    return not re.search(r"[^\W\d_]", words) or lexicon.lists("owners.nobody", words)


def is_team(words: str, lexicon: Lexicon) -> bool:
    """Whether they are surely people, where a bare name could be a program's."""
    return is_address(words) or lexicon.closes("owners.parties.bodies", words)


def is_party(words: str, lexicon: Lexicon) -> bool:
    """Whether the words could name someone in particular."""
    if is_address(words):
        return True
    if is_nobody(words, lexicon) or not _NAME.fullmatch(words) or len(words.split()) > _MOST_WORDS:
        return False
    if lexicon.occurs("subjects.function_words", _JOINT.sub(" ", words).removesuffix(" A")):
        return False
    if lexicon.opens("subjects.determiners", words) and not words.split()[0].isupper():  # "IT" is no pronoun
        return False
    if words[0].isupper():  # "Operations" is a name, where "operations" is not
        return not lexicon.lists("owners.labels.owner", words) and not lexicon.lists("owners.labels.contact", words)
    return not lexicon.opens("owners.parties.vague", words) and not lexicon.lists("owners.parties.bodies", words)


def listed(written: str, lexicon: Lexicon) -> Iterator[str]:
    """The parties in a cell or after a label, as written. Of a sentence, only its addresses."""
    if len(written) > _LONGEST:
        return
    words = markup.inline(written).rstrip(".。")
    members = [re.sub(r"^(?:and )?(?:[Tt]he )?", "", one.strip()) for one in _SEPARATOR.split(_ASIDE.sub("", words))]
    members = [one for one in members if not is_nobody(one, lexicon)]
    is_list = all(is_party(one, lexicon) and (_is_short(one) or is_team(one, lexicon)) for one in members)
    for member in dict.fromkeys(members if is_list else _ADDRESS.findall(words)):
        if found := as_written(member, written):
            yield found


def _is_short(words: str) -> bool:
    """A clause has more words in lower case than a name has."""
    return sum(word.islower() for word in words.split()) <= 1


def as_written(words: str, quote: str) -> str:
    """The words with the quote's own line breaks, or "" if markup divides them."""
    found = re.search(r"\s+".join(map(re.escape, words.split())), quote)
    return found[0] if found else ""


def kind_of(label: str, lexicon: Lexicon, group: str = "labels") -> Kind | None:
    """The kind of claim that a label introduces."""
    return next((kind for kind in (Kind.OWNER, Kind.CONTACT) if has_label(f"{group}.{kind}", label, lexicon)), None)


def has_label(key: str, label: str, lexicon: Lexicon) -> bool:
    return len(label) < 60 and names.squashed(label.replace("(s)", "")) in _labels(key, lexicon)


@lru_cache(maxsize=64)
def _labels(key: str, lexicon: Lexicon) -> frozenset[str]:
    return frozenset(map(names.squashed, lexicon.entry(f"owners.{key}")))
