"""Which uses of names are one entity. People's decisions come first, then rules, then a model's verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from posixpath import commonprefix

from wiki_pipeline.link import names
from wiki_pipeline.link.entities.partition import Partition
from wiki_pipeline.link.entities.scopes import scopes_in
from wiki_pipeline.link.entities.ties import Decided, Judged, Translated, beginnings, may_be_plural, without_its_noun
from wiki_pipeline.link.entities.uses import Role, Use, Uses
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.review import Decision, Verdict
from wiki_pipeline.store.tableset import Tables, grouped
from wiki_pipeline.vocabulary import Vocabulary

_FAR_MORE = 3


class Grouping:
    """Of the uses of keys that are tied to each other."""

    def __init__(self, tables: Tables, keys: Sequence[str]) -> None:
        self.uses = Uses(tables, keys)
        self.partition = Partition(len(self.uses.all))
        self.scopes = scopes_in(tables)
        #: The uses whose name a person chose to keep, each with the age of that decision.
        self._chosen: dict[int, int] = {}
        #: Keys of the names that a model merged into another.
        self._merged_away: set[str] = set()
        self._vocabulary = tables.setting(Vocabulary)
        decided = {row.number: row.decision for one in keys for row in tables.where(Decided, key=one)}
        for age, (_, decision) in enumerate(sorted(decided.items(), reverse=True)):  # the newest wins
            if decision.kind == "rename":
                self._rename(decision.subjects[0], decision.subjects[1], age)
            else:
                self._obey(decision, age)
        self._join_within_documents()
        translated = (row.pages for one in keys for row in tables.where(Translated, key=one))
        for numbers in sorted([self.uses.number[page] for page in pages] for pages in translated):
            self._join_in_scope(numbers)
        self._join_across_documents()
        self._join_described_objects()
        self._join_plurals()
        judged = sorted((row.number, row.verdict) for one in keys for row in tables.where(Judged, key=one))
        self._accept([verdict for _, verdict in judged])

    def groups(self) -> list[list[int]]:
        """The groups that make entities, in reading order, each with its best name first."""
        ranked = map(self._ranked, grouped(range(len(self.uses.all)), self.partition.root).values())
        return [group for group in ranked if any(self.uses.all[n].role < Role.ALIAS for n in group)]

    def _accept(self, verdicts: Sequence[Verdict]) -> None:
        """Applies a model's verdicts. MERGE comes last, so that no chain joins what it denied or doubted."""
        for verdict in sorted(verdicts, key=lambda verdict: verdict.verdict == "MERGE"):
            left = self.uses.number.get((verdict.left_doc_id, verdict.left_name))
            right = self.uses.number.get((verdict.right_doc_id, verdict.right_name))
            if left is None or right is None:
                continue
            if verdict.verdict != "MERGE":
                self.partition.place(left, (left, right), "left")
                self.partition.place(right, (left, right), "right")
            elif self.partition.join(left, right):
                self._merged_away.add(self.uses.all[right].key)

    def _ranked(self, group: list[int]) -> list[int]:
        uses = self.uses.all
        votes = Counter((uses[number].name, uses[number].role) for number in group)

        def rank(number: int) -> tuple[float, bool, Role, bool, int]:
            use, age = uses[number], self._chosen.get(number, float("inf"))
            is_unfit = use.key in self._merged_away or (use.key in self.scopes.generic and use.role != Role.PAGE)
            return age, is_unfit, use.role, names.is_cjk(use.name), -votes[use.name, use.role]

        return sorted(group, key=rank)

    def _obey(self, decision: Decision, age: int) -> None:
        left, right = sides(self.uses, decision)
        if not left or not right:
            return
        if decision.kind == "merge":
            for number in left + right:
                self.partition.join(left[0], number)
            for number in left:
                if self.uses.all[number].name == decision.subjects[0]:
                    self._chosen.setdefault(number, age)
        else:
            for side, numbers in enumerate((left, right)):
                for number in numbers:
                    self.partition.place(number, decision.decision_id, side)

    def _rename(self, old: str, new: str, age: int) -> None:
        bearers, given = self.uses.by_key.get(self.uses.key(old)), self.uses.number.get(("", new))
        if bearers and given is not None:
            self.partition.join(min(bearers, key=lambda number: self.uses.all[number].role), given)
            self._chosen.setdefault(given, age)

    def _join_within_documents(self) -> None:
        uses = self.uses.all
        first: dict[tuple[str, str], int] = {}
        for number, use in enumerate(uses):
            self.partition.join(first.setdefault((use.doc_id, use.key), number), number)
        claimants = defaultdict(list)
        for subject, alias in self.uses.aliases:
            claimants[self.partition.root(alias)].append(subject)
        for alias, subjects in claimants.items():
            if not self._rivals(subjects):
                for subject in subjects:
                    self.partition.join(subject, alias)

    def _join_across_documents(self) -> None:
        uses = self.uses.all
        claimants: dict[str, dict[int, int]] = defaultdict(dict)
        for subject, alias in self.uses.aliases:
            if uses[subject].key == uses[alias].key:
                continue
            if not names.is_identifier(uses[alias].name):
                claimants[uses[alias].key][subject] = alias
            if names.is_acronym(uses[subject].name) and _may_spell_out(uses[alias].name, uses[subject].name):
                claimants[uses[subject].key][alias] = subject
        for name_key, numbers in self.uses.by_key.items():
            if len(numbers) > 1 and name_key not in claimants:
                self._join_namesakes(numbers)
        descriptive = self._descriptive_aliases()
        # Names with one claimant go first: they may show that the rivals for another name are one thing.
        for name_key, claimed in sorted(claimants.items(), key=lambda item: len(item[1])):
            numbers = self.uses.by_key[name_key]
            if name_key in descriptive or self._rivals(claimed):
                usual = self._usual(claimed) if name_key not in descriptive else None
                taken = {self.partition.root(number) for number in claimed.values()} - {usual}
                numbers = [number for number in numbers if self.partition.root(number) not in taken]
            self._join_namesakes(numbers)

    def _rivals(self, claimants: Iterable[int]) -> bool:
        """Whether different things claim one alias. Its long forms in two scripts are translations."""
        by_script = grouped(claimants, lambda number: names.is_cjk(self.uses.all[number].name))
        return any(len(set(map(self.partition.root, numbers))) > 1 for numbers in by_script.values())

    def _usual(self, claimants: Iterable[int]) -> int | None:
        """The rival that far more documents give the alias to. It is what the alias means where none is given."""
        documents = Counter(map(self.partition.root, claimants))
        ((root, most),) = documents.most_common(1)
        return root if most >= _FAR_MORE * (documents.total() - most) else None

    def _descriptive_aliases(self) -> set[str]:
        """Aliases of identifiers that begin another's: "Backup" beside "Backup to Tape" says what both do."""
        uses = self.uses.all
        stated = [(s, a) for s, a in self.uses.aliases if names.is_identifier(uses[s].name)]
        owners = defaultdict(set)
        for subject, alias in stated:
            for beginning in beginnings(uses[alias].name):
                owners[beginning].add(self.partition.root(subject))
        return {uses[alias].key for _, alias in stated if len(owners[uses[alias].key]) > 1}

    def _join_namesakes(self, numbers: list[int]) -> None:
        uses = self.uses.all
        if not numbers or uses[numbers[0]].key in self.scopes.generic:
            return
        if uses[numbers[0]].key in self.scopes.separate:
            pages = [number for number in numbers if uses[number].role == Role.PAGE]
            for number in pages or [number for number in numbers if uses[number].role == Role.SUBJECT]:
                self.partition.place(number, ("separate", uses[number].key), number)
        self._join_in_scope(numbers)

    def _join_in_scope(self, numbers: Iterable[int]) -> None:
        """Joins these as far as scopes and splits allow. Of several, a use takes the one nearest by path."""
        heads: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number in sorted(numbers, key=lambda number: not self.partition.is_placed(number)):
            found = heads[self.scopes.of(self.uses.all[number])]
            nearest = sorted(found, key=lambda head: -self._nearness(head, number)) if found[1:] else found
            if not any(self.partition.join(head, number) for head in nearest):
                found.append(number)

    def _nearness(self, left: int, right: int) -> int:
        documents = (self.uses.all[number] for number in (left, right))
        return len(commonprefix([[document.source, *document.path.split("/")] for document in documents]))

    def _join_plurals(self) -> None:
        """A page titled "Pull requests" is about the pull request that sentences name."""
        uses = self.uses.all
        for name_key, numbers in self.uses.by_key.items():
            name, singular = uses[numbers[0]].name, self.uses.by_key.get(name_key[:-1], [])
            is_plural = may_be_plural(name) and all(uses[number].name.endswith("s") for number in numbers)
            if is_plural and any(uses[number].role >= Role.OBJECT for number in singular):
                self._join_in_scope([singular[0], numbers[0]])

    def _join_described_objects(self) -> None:
        """A relation to "the `x-y` plugin" leads to `x-y`."""
        uses = self.uses.all
        for name_key, numbers in self.uses.by_key.items():
            if any(uses[number].role not in (Role.SUBJECT, Role.OBJECT) for number in numbers):
                continue
            is_object = all(uses[number].role == Role.OBJECT for number in numbers)
            bare, stems = without_its_noun(uses[numbers[0]].name, name_key, self._vocabulary)
            targets = list(self.uses.by_key.get(bare, ())) if bare != name_key and is_object else []
            for stem in stems:
                targets += [n for n in self.uses.by_key.get(stem, ()) if names.is_identifier(uses[n].name)]
            # Two things that are each described may be two. One that is only named has no other description.
            described = [number for number in targets if uses[number].role <= Role.SUBJECT]
            if targets and (is_object or not described):
                self._join_in_scope([(described or targets)[0], *numbers])


def _may_spell_out(long: str, short: str) -> bool:
    return " " in long and short not in long.split()


def sides(uses: Uses, decision: Decision) -> tuple[list[int], list[int]]:
    """The uses that each side of a merge or split means.

    A side is a name in any spelling, unless the two sides differ only in spelling. Where several things
    have that name, the decision also cites the documents that it means, by path and by a quote.
    """
    by_spelling = len({uses.key(name) for name in decision.subjects}) == 1
    found = []
    for name, side in zip(decision.subjects, decision.data.get("sides", [{}, {}]), strict=True):
        numbers = uses.by_key.get(uses.key(name), [])
        if side.get("only"):
            numbers = [n for cited in side["evidence"] for n in _in_cited_document(uses, numbers, cited)]
        elif by_spelling:
            numbers = [number for number in numbers if uses.all[number].name == name]
        elif not numbers:
            numbers = _retitled(uses, side.get("evidence", ()))
        found.append(numbers)
    return found[0], found[1]


def _in_cited_document(uses: Uses, numbers: list[int], cited: dict[str, str]) -> list[int]:
    at_path = [number for number in numbers if _is_at(uses.all[number], cited)]
    quote = cited.get("quote", "")
    texts = ((n, uses.tables.get(Document, uses.all[n].doc_id).text) for n in numbers if quote and uses.all[n].doc_id)
    return at_path or [number for number, text in texts if quote in text]


def _retitled(uses: Uses, evidence: Iterable[dict[str, str]]) -> list[int]:
    """A name that is gone is followed to the page that it was the title of."""
    pages = [cited for cited in evidence if cited.get("as") == "title"]
    return [
        number for cited in pages for number, use in enumerate(uses.all) if use.role == Role.PAGE and _is_at(use, cited)
    ]


def _is_at(use: Use, cited: dict[str, str]) -> bool:
    return use.path == cited.get("path") and use.source == cited.get("source", use.source)
