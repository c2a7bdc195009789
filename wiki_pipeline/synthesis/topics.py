"""What a summary is written from: a few claims about one page or one community."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.kinds import declared
from wiki_pipeline.link import names
from wiki_pipeline.llm import Model
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Community, Entity
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.synthesis.audiences import of_widest_audience
from wiki_pipeline.vocabulary import Vocabulary

_MOST_FACTS = 8
_LONGEST_FACT = 280


class Topic(NamedTuple):
    target_id: str
    language: str
    name: str
    #: Each fact as the model sees it, and its claim.
    facts: dict[str, Claim]


def topics(tables: Tables, model: Model, vocabulary: Vocabulary) -> Iterator[Topic]:
    shares = sorted(
        (kind.summary.rank, name, kind.summary.claims) for name, kind in declared(vocabulary).items() if kind.summary
    )
    quota = {name: most for _, name, most in shares}
    prose = {doc.doc_id: doc.language for doc in tables.rows(Document) if doc.kind == "prose"}
    telling: dict[str, list[Claim]] = defaultdict(list)
    for claim in tables.rows(Claim):
        is_text = claim.qualifiers.get("modality", "text") == "text"
        if claim.kind in quota and claim.doc_id in prose and is_text:
            telling[claim.entity_id].append(claim)

    for entity in tables.rows(Entity):
        claims = telling.get(entity.entity_id, [])
        for language in sorted({prose[claim.doc_id] for claim in claims}):
            own = of_widest_audience(tables, [c for c in claims if prose[c.doc_id] == language], model)
            if own:
                # Only claims under one name: that two names mean one thing may itself be a secret.
                ((name, _),) = Counter(claim.subject for claim in own).most_common(1)
                chosen = _choose([claim for claim in own if names.key(claim.subject) == names.key(name)], quota)
                if facts := _facts(chosen):
                    yield Topic(entity.entity_id, language, name, facts)

    for community in tables.rows(Community):
        claims = [claim for member in community.entity_ids for claim in telling.get(member, [])]
        claims = [claim for claim in claims if claim.kind in (Kind.DEFINITION, Kind.RELATION)]
        for language in sorted({prose[claim.doc_id] for claim in claims}):
            own = of_widest_audience(tables, [c for c in claims if prose[c.doc_id] == language], model)
            members: dict[str, list[Claim]] = defaultdict(list)
            for claim in own:
                members[claim.entity_id].append(claim)
            facts = _facts([claim for of_member in members.values() for claim in _choose(of_member, quota)[:2]])
            if len(facts) > 1:
                subjects = dict.fromkeys(claim.subject for claim in facts.values())
                yield Topic(community.community_id, language, ", ".join(subjects), facts)


def _choose(claims: Sequence[Claim], quota: dict[str, int]) -> list[Claim]:
    return [c for kind, most in quota.items() for c in [c for c in claims if c.kind == kind][:most]]


def _facts(claims: Sequence[Claim]) -> dict[str, Claim]:
    facts: dict[str, Claim] = {}
    for claim in claims:
        text = " ".join(markup.plain(claim.quote[: _LONGEST_FACT * 4]).split())
        if len(text) > _LONGEST_FACT:
            text = (text[:_LONGEST_FACT].rpartition(" ")[0] or text[:_LONGEST_FACT]) + " …"
        if text and len(facts) < _MOST_FACTS:
            facts.setdefault(text, claim)
    return facts
