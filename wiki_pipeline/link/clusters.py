"""The `entity_clusters` stage: entities, their names and ids, and the chunks that mention them."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from wiki_pipeline.extract.rules.lexicon import lexicon_of
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.terms import Terms
from wiki_pipeline.link.entities.categories import main_category
from wiki_pipeline.link.entities.grouping import BY_VECTORS, Grouping
from wiki_pipeline.link.entities.lasting_ids import assign_ids
from wiki_pipeline.link.entities.mentions import find_mentions
from wiki_pipeline.link.entities.uses import NO_DOCUMENT, Role, Use, Uses
from wiki_pipeline.link.gathering import gathered_claims
from wiki_pipeline.link.names import key
from wiki_pipeline.link.review.corrections import apply_decisions
from wiki_pipeline.link.review.settlements import in_force
from wiki_pipeline.link.standing import with_standing
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import CONCEPT, GUIDE, Entity, Mention, Name, Redirect, Subject
from wiki_pipeline.store.tables.ledger import Reading
from wiki_pipeline.store.tables.review import Decision, Verdict, WithdrawnClaim
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary


def cluster(
    tables: Tables,
    previous: Tables,
    vocabulary: Vocabulary,
    judge: Callable[[Tables], Sequence[Verdict]] | None = None,
) -> Tables:
    """Settles which documents are current, and groups names into entities. `previous` supplies ids and readings.

    `judge` is for tables that have no verdicts yet. It is shown the entities that rules and people make.
    """
    tables = with_standing(tables, vocabulary).with_rows({Reading: previous.rows(Reading)})
    grouped = identify(tables, previous, vocabulary)
    if judge:
        tables = tables.with_rows({Verdict: judge(grouped), Reading: grouped.rows(Reading)})
        if any(verdict.judge != BY_VECTORS for verdict in tables.rows(Verdict)):
            grouped = identify(tables, previous, vocabulary)
    return tables.with_rows(grouped.given | {Mention: find_mentions(grouped, vocabulary)})


def identify(tables: Tables, previous: Tables, vocabulary: Vocabulary) -> Tables:
    """All of `cluster` but the scan for mentions."""
    linked = _identify(tables, previous, vocabulary)
    # Only the entities show that a settled conflict is gone, as when the merge that made it is undone.
    if (decisions := in_force(linked)) != list(tables.rows(Decision)):
        settled = tables.with_rows({Decision: decisions, Reading: linked.rows(Reading)})
        return tables.with_rows(_identify(settled, previous, vocabulary).given)
    return linked


def _identify(tables: Tables, previous: Tables, vocabulary: Vocabulary) -> Tables:
    claims, withdrawn = apply_decisions(tables)
    corpus = Corpus(tables.with_rows({Claim: claims, WithdrawnClaim: withdrawn}), lexicon_of(vocabulary))
    claims, withdrawn = apply_decisions(tables, gathered_claims(corpus))
    grouped = _group(tables.with_rows({Claim: claims}), corpus, previous, vocabulary)
    meant = {(row.doc_id, row.name): row.entity_id for row in grouped.rows(Subject)}
    rows: dict[type[Row], Sequence[Row]] = {
        Claim: [_about(row, meant[row.doc_id, row.subject]) for row in claims],
        WithdrawnClaim: [replace(row, entity_id="") for row in withdrawn],
        Reading: list(corpus.readings.used.values()),
    }
    return tables.with_rows(rows | grouped.given)


def _group(tables: Tables, corpus: Corpus, previous: Tables, vocabulary: Vocabulary) -> Tables:
    documents, decisions = tables.rows(Document), tables.rows(Decision)
    grouping = Grouping(Uses(documents, tables.rows(Claim), decisions, corpus.named), documents, decisions, vocabulary)
    grouping.accept(tables.rows(Verdict))
    uses, groups = grouping.uses, grouping.groups()
    ids, redirects = assign_ids([[uses.all[number] for number in group] for group in groups], previous)
    entity_of = {number: entity_id for group, entity_id in zip(groups, ids, strict=True) for number in group}
    entities = _entities(grouping, groups, entity_of, corpus, vocabulary)
    subjects = [
        Subject(use.document.doc_id, use.name, entity_of[number])
        for number, use in enumerate(uses.all)
        if number in entity_of and use.document is not NO_DOCUMENT
    ]
    names = _names(entities, uses.table_ids, corpus.terms)
    return Tables({Entity: entities, Name: names, Subject: subjects, Redirect: redirects})


def _about(claim: Claim, entity_id: str) -> Claim:
    return claim if claim.entity_id == entity_id else replace(claim, entity_id=entity_id)


def _entities(
    grouping: Grouping, groups: list[list[int]], entity_of: dict[int, str], corpus: Corpus, vocabulary: Vocabulary
) -> list[Entity]:
    uses = grouping.uses
    categories, shared_aliases = defaultdict(list), defaultdict(list)
    for number, category in uses.categories:
        categories[entity_of[number]].append(category)
    for subject, alias in uses.aliases:
        if not grouping.partition.apart(subject, alias):
            shared_aliases[entity_of[subject]].append(uses.all[alias].name)
    entities = []
    for group in groups:
        entity_id, members = entity_of[group[0]], [uses.all[number] for number in group]
        best, usual = members[0], corpus.terms.by_key.get(members[0].key)
        # A heading such as "ledger" in a list of images is no reason to spell Ledger so.
        is_stray = best.name.islower() and best.role > Role.PAGE and best.document is not NO_DOCUMENT
        first = usual.name if usual and is_stray and usual.name.lower() == best.name else best.name
        name, *aliases = dict.fromkeys([first, *(use.name for use in members), *shared_aliases[entity_id]])
        entities.append(
            Entity(
                entity_id=entity_id,
                name=name,
                category=main_category(categories[entity_id], vocabulary),
                aliases=tuple(aliases),
                doc_ids=tuple(dict.fromkeys(use.document.doc_id for use in members if use.document.doc_id)),
                defined=any(use.role <= Role.SUBJECT or use.key in corpus.terms.found for use in members),
                kind=CONCEPT if _is_concept(members, corpus.terms) else GUIDE,
            )
        )
    return sorted(entities, key=lambda entity: (entity.name.casefold(), entity.name))


def _is_concept(members: Sequence[Use], terms: Terms) -> bool:
    """Only prose has guides: what a schema or a person names is a thing."""
    if any(terms.is_hidden(use.key) for use in members):
        return False
    is_only_named = all(use.role >= Role.OBJECT for use in members)
    return is_only_named or any(use.document.kind != "prose" or terms.is_concept(use.key) for use in members)


def _names(entities: Sequence[Entity], table_ids: set[str], terms: Terms) -> list[Name]:
    """Described entities come before those only named, and an entity's own name before another's alias."""
    ranked: dict[tuple[str, str], tuple[tuple[str, bool, bool, bool, int], Name]] = {}
    for entity in entities:
        parts = entity.name.split(".") if entity.name.casefold() in table_ids else []
        endings = [".".join(parts[start:]) for start in range(1, len(parts))]
        for name in (entity.name, *entity.aliases, *endings):
            rank = (key(name), name in endings, not entity.defined, name != entity.name, -len(entity.doc_ids))
            row = Name(key(name), entity.entity_id, name, not name.islower() and terms.is_mostly_ordinary(key(name)))
            ranked.setdefault((key(name), entity.entity_id), (rank, row))
    return [row for _, row in sorted(ranked.values(), key=lambda pair: pair[0])]
