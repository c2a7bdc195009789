"""Scoring answers, discovery, search and knowledge coverage on a user's own questions."""

import fnmatch
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from statistics import fmean
from typing import Any

import msgspec
from msgspec import Struct

from wiki_pipeline import discovery
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home.view import View
from wiki_pipeline.query.scoring import answer_scores
from wiki_pipeline.query.scoring.answer_scores import AnswerScores, Expected
from wiki_pipeline.runtime import progress
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.warehouse import Asset
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.text.decoding import json_lines

#: What is needed: a name, or a list of names and of lists whose members all count for one.
Needed = str | list[str | list[str]] | None

_DEPTH = 10


class Case(Struct, frozen=True):
    question: str
    tables: Needed = None
    documents: Needed = None
    must_read: Needed = None
    gold: Needed = None  # tables or documents, whichever its names are
    seen: bool | None = None
    #: For `ask`: texts, any of which shows that an answer is right. Empty where the documents do not say.
    answers: str | list[str | int | float] | None = None
    kind: str = "fact"

    @property
    def expected(self) -> Expected | None:
        if self.answers is None and self.kind != "absent":
            return None
        texts = [self.answers] if isinstance(self.answers, str) else map(str, self.answers or ())
        return Expected(self.question, [text for text in texts if text.strip()], self.kind)

    @property
    def names_sources(self) -> bool:
        return bool(self.tables or self.documents or self.must_read or self.gold)


class Scores(Struct, frozen=True):
    """Shares of the questions. Hit: something needed is in the top k. All: everything needed is."""

    questions: int
    hit_at_1: float
    hit_at_3: float
    hit_at_10: float
    all_at_10: float
    recall_at_10: float
    mrr: float


class Coverage(Struct, frozen=True):
    """The mean share of a question's must-read documents that are handed over."""

    questions: int
    share: float
    by_discovery: float
    by_search: float


class Miss(Struct, frozen=True):
    question: str
    missing: tuple[str, ...]


class Evaluation(Struct, frozen=True):
    discovery: Scores | None
    #: The questions whose tables past queries have all read, and the others.
    seen: Scores | None
    unseen: Scores | None
    search: Scores | None
    coverage: Coverage | None
    misses: tuple[Miss, ...]
    #: Names that the wiki does not have, for this reader. They count as missed.
    unknown: tuple[str, ...]
    version: int
    answers: AnswerScores | None = None


def read_cases(data: bytes, name: str) -> list[Case]:
    cases = [read_case(row, f"{name}, line {number}") for number, row in json_lines(data, name)]
    if not cases:
        raise WikiError(f"{name} has no questions.")
    return cases


def read_case(row: dict[str, Any], place: str) -> Case:
    try:
        case = msgspec.convert(row, Case)
    except msgspec.ValidationError as error:
        raise WikiError(f"{place}: {error}.") from None
    if not (case.expected or case.names_sources):
        raise WikiError(f'{place}: give "answers", "tables", "documents", "must_read" or "gold".')
    return case


def evaluate(view: View, cases: Sequence[Case]) -> Evaluation:
    from wiki_pipeline.query.search import search

    assets, documents = _asset_names(view.tables), _document_names(view.tables)
    ranks: dict[str, list[list[int]]] = defaultdict(list)
    covered, misses, unknown, outcomes = [], [], [], []
    for done, case in enumerate(cases):
        progress.report("Scoring", done, len(cases))
        if case.expected:
            outcomes.append(answer_scores.outcome(view, case.expected))
        if not case.names_sources:
            continue
        gold = _groups(case.gold)
        gold_is_tables = any(_meant(gold, assets)) or bool(assets and not any(_meant(gold, documents)))
        tables = _groups(case.tables) or (gold if gold_is_tables else [])
        relevant, must_read = (
            _groups(case.documents) or ([] if gold_is_tables else gold),
            _groups(case.must_read),
        )
        found = discovery.discover(view, case.question, _DEPTH)
        paths = [each.path for each in search(view, case.question, _DEPTH).results] if relevant or must_read else []

        by_discovery = [each.path for each in found.documents]
        by_discovery += [source.path for asset in found.assets for source in asset.citations]
        table_ranks = _ranks(_meant(tables, assets), [asset.id for asset in found.assets])
        document_ranks = _ranks(_meant(relevant, documents), paths)
        handed = [_ranks(_meant(must_read, documents), each) for each in (by_discovery + paths, by_discovery, paths)]
        if tables:
            read = (any(view.tables.get(Asset, each).uses for each in ids) for ids in _meant(tables, assets))
            ranks["discovery"].append(table_ranks)
            ranks["seen" if (all(read) if case.seen is None else case.seen) else "unseen"].append(table_ranks)
        if relevant:
            ranks["search"].append(document_ranks)
        if must_read:
            covered.append([fmean(map(bool, each)) for each in handed])

        needed = zip(tables + relevant + must_read, table_ranks + document_ranks + handed[0], strict=True)
        if missing := tuple(dict.fromkeys(names[0] for names, rank in needed if not rank)):
            misses.append(Miss(case.question, missing))
        for groups, known in ((tables, assets), (relevant + must_read, documents)):
            unknown += [names[0] for names, meant in zip(groups, _meant(groups, known), strict=True) if not meant]
    progress.report("Scoring", len(cases), len(cases))
    shares = [round(fmean(column), 4) for column in zip(*covered, strict=True)]
    return Evaluation(
        **{name: _scores(ranks[name]) for name in ("discovery", "seen", "unseen", "search")},
        coverage=Coverage(len(covered), *shares) if covered else None,
        misses=tuple(misses),
        unknown=tuple(dict.fromkeys(unknown)),
        version=view.version,
        answers=answer_scores.scores(outcomes) if outcomes else None,
    )


def _groups(needed: Any) -> list[list[str]]:
    listed = [needed] if isinstance(needed, str) else needed or []
    return [[each] if isinstance(each, str) else each for each in listed if each]


def _meant(groups: list[list[str]], known: dict[str, set[str]]) -> list[set[str]]:
    return [{each for name in names for key in _keys(name, known) for each in known.get(key, ())} for names in groups]


def _keys(name: str, known: dict[str, set[str]]) -> list[str]:
    """Shards are written as in SQL, such as `events_*`."""
    return fnmatch.filter(known, _key(name)) if "*" in name else [_key(name)]


def _key(name: str) -> str:
    return name.strip().replace("\\", "/").removeprefix("./").casefold()


def _asset_names(tables: Tables) -> dict[str, set[str]]:
    """An asset goes by its id or a shard's, with or without the leading parts."""
    whole, endings = defaultdict(set), defaultdict(set)
    for asset in tables.rows(Asset):
        for table_id in (
            asset.asset_id,
            *(f"{asset.namespace}.{shard}".lstrip(".") for shard in asset.shards),
        ):
            parts = _key(table_id).split(".")
            whole[_key(table_id)].add(asset.asset_id)
            for at in range(1, len(parts)):
                endings[".".join(parts[at:])].add(asset.asset_id)
    return {**endings, **whole}


def _document_names(tables: Tables) -> dict[str, set[str]]:
    """A document goes by its path, or by its file's name with or without the suffix."""
    whole, short = defaultdict(set), defaultdict(set)
    for document in tables.rows(Document):
        whole[_key(document.path)].add(document.path)
        for name in (PurePosixPath(document.path).name, PurePosixPath(document.path).stem):
            short[_key(name)].add(document.path)
    return {**short, **whole}


def _ranks(needed: list[set[str]], returned: Sequence[str]) -> list[int]:
    """From 1, or 0 for what was not returned."""
    distinct = list(dict.fromkeys(returned))
    return [next((rank for rank, each in enumerate(distinct, 1) if each in ids), 0) for ids in needed]


def _scores(ranks: list[list[int]]) -> Scores | None:
    if not ranks:
        return None
    firsts = [min(filter(None, each), default=0) for each in ranks]
    shares = [fmean(0 < first <= k for first in firsts) for k in (1, 3, _DEPTH)]
    shares += [fmean(map(all, ranks)), fmean(fmean(map(bool, each)) for each in ranks)]
    shares.append(fmean(1 / first if first else 0 for first in firsts))
    return Scores(len(ranks), *(round(share, 4) for share in shares))
