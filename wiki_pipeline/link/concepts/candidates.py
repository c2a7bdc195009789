"""The names that are offered widely or firmly enough to be looked for in every sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator

from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts import titles
from wiki_pipeline.link.concepts.offers import How, Offer, family_of
from wiki_pipeline.link.concepts.spots import searchable
from wiki_pipeline.link.concepts.words import lexicon_in
from wiki_pipeline.link.counts import outweighs
from wiki_pipeline.link.names import is_cjk, key, singular
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tableset import Tables

#: So many documents must name a thing that nothing else vouches for.
DOCUMENTS = 3
# A cloud's region, such as "ap-south-1", is a value.
_REGION = re.compile(r"[a-z]{2}-[a-z]+-\d")
_NO_PART_OF_A_NAME = (
    "subjects.determiners",
    "subjects.function_words",
    "concepts.statements.openers",
    "concepts.statements.particular",
)


class Candidate(Interim):
    key: str
    spellings: tuple[str, ...]
    hows: tuple[How, ...]

    @property
    def is_known(self) -> bool:
        """Whether a title, a claim or a person gives it, so that it is an entity whatever the counts say."""
        return How.KNOWN in self.hows or self.is_described

    @property
    def is_described(self) -> bool:
        """Whether a person or a claim says what it is, or relates it to something else."""
        return How.DESCRIBED in self.hows or How.ADDED in self.hows

    def is_a_thing(self, lexicon: Lexicon) -> bool:
        """Whatever sentences make of it."""
        name = self.spellings[0]
        has_noun = self.is_known and (names.kind_of(name, lexicon) or lexicon.closes("concepts.names.bodies", name))
        return self.is_described or bool(has_noun) or (self.is_known and lexicon.lists("subjects.products", name))


class Spelling(Interim):
    phrase: str
    written: str
    key: str


@step((Offer, "family"), Candidate, Spelling)
def candidates(tables: Tables, family: str) -> Iterator[Interim]:
    """A plural is left to its singular."""
    witnesses: dict[tuple[str, How], set[str]] = defaultdict(set)
    for offer in tables.where(Offer, family=family):
        witnesses[offer.name, offer.how].update(offer.witnesses)
    found: dict[str, set[tuple[str, How]]] = defaultdict(set)
    for name, how in _accepted(tables, dict(witnesses)):
        found[key(name)].add((name, how))
    for name_key, given in sorted(found.items()):
        candidate = Candidate(name_key, *(tuple(sorted(set(column))) for column in zip(*given, strict=True)))
        if candidate.is_known or not (name_key.endswith("s") and name_key[:-1] in found):
            yield candidate
            if _is_plausible(candidate, lexicon_in(tables)):
                yield from (Spelling(searchable(one), one, name_key) for one in candidate.spellings)


def _accepted(tables: Tables, witnesses: dict[tuple[str, How], set[str]]) -> Iterator[tuple[str, How]]:
    set_off, documents = [], defaultdict[str, set[str]](set)
    for (name, how), doc_ids in witnesses.items():
        if how >= How.KNOWN:
            yield from [(name, how)] if how != How.COMMAND or len(doc_ids) > 1 else []
        elif (
            how in (How.RUN, How.MARKED)
            or (how == How.TEAM and outweighs(2 * len(doc_ids), _alone(tables, name.partition(" ")[0])))
            # A whole name follows many things. The end of a longer one always follows the same character.
            or (how == How.AT_AN_EDGE and len(witnesses[name, How.AFTER]) >= DOCUMENTS)
        ):
            set_off.append(name)
            documents[key(name).removesuffix("s")] |= doc_ids
    yield from ((singular(name), How.RUN) for name in set_off if len(documents[key(name).removesuffix("s")]) > 1)


def _alone(tables: Tables, word: str) -> int:
    """ "Data" is no name without its "team". "The Ledger team" is a mention of Ledger, if that mostly stands alone."""
    offers = tables.where(Offer, family=family_of(word))
    return sum(len(offer.witnesses) for offer in offers if (offer.name, offer.how) == (word, How.RUN))


def _is_plausible(candidate: Candidate, lexicon: Lexicon) -> bool:
    name = min(candidate.spellings, key=lambda one: (len(one), one))
    if How.ADDED in candidate.hows:
        return True
    lists = (*titles.NO_NAMES, "linking.generic")
    if len(name) < 2 or any(lexicon.lists(one, form) for one in lists for form in (name, name.removesuffix("s"))):
        return False
    if not name.isupper() and lexicon.lists("subjects.function_words", name):
        return False
    if candidate.is_known:
        return True
    if is_cjk(name):
        return not (lexicon.opens("subjects.vague", name) or names.is_task(name, lexicon))
    if How.PAIRED in candidate.hows:
        return True
    *others, last = name.replace("-", " ").split() if name.islower() else name.split()
    if _REGION.fullmatch(name):
        return False
    if name.islower() and any(lexicon.lists("concepts.names.affixes", word) for word in (*others[:1], last)):
        return False
    capitalised = [word for word in name.split() if word.istitle()]
    if any(lexicon.lists(one, word) for word in capitalised for one in _NO_PART_OF_A_NAME):
        return False
    is_field = any(lexicon.lists(one, last) for one in titles.NO_NAMES) and not lexicon.lists("subjects.kinds", last)
    return not (others and is_field) and titles.may_name_a_thing(name, lexicon)
