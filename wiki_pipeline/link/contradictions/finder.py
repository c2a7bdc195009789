"""Each side of a dispute as a claim. Those of one dispute carry the same label."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.contradictions.disputes import Alike, disputes
from wiki_pipeline.link.contradictions.owners import Owning, rival_owners
from wiki_pipeline.link.contradictions.remarks import Remark
from wiki_pipeline.link.contradictions.sentences import Spans
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tableset import Tables

_EDGES = " ,;.:，；。—–-"


class _Side(Interim):
    doc_id: str
    claim: Claim


def find(corpus: Corpus) -> list[Claim]:
    return [row.claim for row in corpus.tables.where(_Side, doc_id=corpus.doc_id)]


@step((Owning, "page"), _Side)
def of_owners(tables: Tables, page: str) -> list[_Side]:
    return [_Side(claim.doc_id, claim) for claim in rival_owners(tables, page)]


@step((Alike, "remark"), _Side)
def of_values(tables: Tables, first: str) -> Iterator[_Side]:
    for sides in disputes(tables, first):
        remarks = [_placed(tables, remark) for side in sides for remark in side]
        seen = [(remark, tables.memo(Corpus, remark.sentence.doc_id)) for remark in remarks]
        said = [(corpus.document.title, one.sentence.words, one.value.start) for one, corpus in seen]
        labels = {"dispute": make_id("d", said), "matter": _matter(remarks)}
        taken = (side[0].written for side in sides for _ in side)
        for (remark, corpus), subject, side in zip(seen, _subjects(seen), taken, strict=True):
            value = _as_quoted(remark.written, corpus.quote(remark.sentence))
            for claim in corpus.claim(Kind.DISPUTED, subject, value, remark.sentence, labels | {"side": side}):
                yield _Side(claim.doc_id, claim)


def _placed(tables: Tables, remark: Remark) -> Remark:
    start, end = tables.get(Spans, remark.sentence.doc_id).spans[remark.sentence.char_start]
    return replace(remark, sentence=replace(remark.sentence, char_start=start, char_end=end))


def _subjects(seen: Sequence[tuple[Remark, Corpus]]) -> list[str]:
    """A concept that all of them are about, or else what each one's section is about."""
    names = [_concepts(*one) for one in seen]
    if shared := [concept for concept in names[0] if all(concept in found for found in names)]:
        return [found[shared[0]] for found in names]
    return [corpus.subject_of(remark.sentence) for remark, corpus in seen]


def _concepts(remark: Remark, corpus: Corpus) -> dict[str, str]:
    """Those that it may be about, each as its document writes it."""
    terms, sentence, value = corpus.terms, remark.sentence, remark.value
    spots = (spot for spot in corpus.by_sentence.get(sentence, ()) if not value.start <= spot.start < value.end)
    subjects = corpus.subject_of(sentence), corpus.document.subject
    found = {terms.concept(spot.key): spot.written for spot in spots}
    return found | {terms.concept(key(name)): name for name in subjects}


def _matter(remarks: Sequence[Remark]) -> str:
    """The shortest of the clauses that say most of what they share, with a gap for the value."""
    shared = frozenset.intersection(*(remark.context for remark in remarks))
    best = min(remarks, key=lambda remark: (-len(remark.stems & shared), len(remark.words)))
    return "…".join(best.frame).replace("`", "").strip(_EDGES)


def _as_quoted(value: str, quote: str) -> str:
    """Emphasis or a line break may lie inside it."""
    found = re.search(r"[\s>*_`\\]*".join(map(re.escape, value.replace(" ", ""))), quote)
    return found[0] if found else quote
