"""Checking a person's decision against the wiki, and recording it. It takes effect with the next build."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.home.view import View
from wiki_pipeline.link import find
from wiki_pipeline.link.conflicts.literals import agree
from wiki_pipeline.link.conflicts.sides import overruled, same_matter
from wiki_pipeline.link.conflicts.sides import sides as sides_of
from wiki_pipeline.link.names import key
from wiki_pipeline.link.review import decisions, lines
from wiki_pipeline.link.review.corrections import cite, written_claims
from wiki_pipeline.link.review.queue import merge_item_id
from wiki_pipeline.link.review.settlements import KEPT, with_repeats
from wiki_pipeline.query.curating.feedback import checked_note
from wiki_pipeline.query.curating.review import decided_for, proposals
from wiki_pipeline.query.curating.sides import as_written, line_with, side
from wiki_pipeline.records import Kind, SectionText, Statement
from wiki_pipeline.render.parts.review_notes import is_corrected, shortened
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.review import Decision, Proposal, WithdrawnClaim
from wiki_pipeline.vocabulary.kinds import declared


class AlreadyDecided(WikiError):
    def __init__(self, decision: Decision) -> None:
        super().__init__(
            f"{decision.item_id} is decided already. `wiki review undo {decision.item_id}` takes that back."
        )
        self.decision = decision


class Decider:
    def __init__(self, view: View, author: str | None = None, note: str = "") -> None:
        self._view, self._tables = view, view.tables
        self._author, self._note = author, note

    def approve(self, item_id: str, keep: str | None = None) -> Decision:
        """Yes. `keep` is the name that a merge keeps, or a conflict's right value or claim; without it both stay."""
        item = self._item(item_id)
        if item.kind == "merge":
            return self._pair("merge", *self._kept_first(item, keep))
        if keep is not None:
            return self._settle(item, keep)
        return self.mark_flagged(item_id, lines.WRONG) if item.kind == "flag" else self._answer(item, True)

    def reject(self, item_id: str) -> Decision:
        """No: the two are different things, it is no conflict, or the proposal is wrong."""
        item = self._item(item_id)
        return self._pair("split", *item.entity_ids) if item.kind == "merge" else self._answer(item, False)

    def undo(self, identifier: str, *, only_own: bool = False) -> Decision:
        """Takes back a decision, by its id or that of the item that it answered."""
        # Another person's decision may name what this reader cannot see.
        only_by = (self._author or "") if only_own or self._view.hidden else None
        readable = {row.decision_id: row for row in decided_for(self._view)}
        return readable[decisions.undo(self._view.home, identifier, only_by, readable, self._author).decision_id]

    def merge(self, keep: str, other: str) -> Decision:
        """Two names are one thing, called by the first. A name may be an id, or `NAME@PATH`."""
        return self._pair("merge", keep, other)

    def split(self, one: str, other: str) -> Decision:
        """Two names, or one name in two places (`NAME@PATH`), are different things."""
        return self._pair("split", one, other)

    def reject_claim(self, claim_id: str) -> Decision:
        claim = self._claim(claim_id)
        summary = f"{claim.subject}: the {claim.kind} {claim.value} is wrong"
        return self._record("reject", summary, [claim.subject], {"withdraw": self._in_every_language(claim)})

    def correct_claim(self, claim_id: str, changes: Mapping[str, str]) -> Decision:
        """Sets a claim's subject, value or qualifiers. An empty text removes a qualifier."""
        claim = self._claim(claim_id)
        kind = declared(self._view.home.vocabulary).get(claim.kind)
        fields = dict.fromkeys(["subject", "value", *([*kind.fields, *kind.labels][1:] if kind else ())])
        if not changes or set(changes) - {*fields, *claim.qualifiers}:
            raise WikiError(f"Give one or more of these fields to correct: {', '.join(fields)}.")
        if not all(changes.get(field, "kept").strip() for field in ("subject", "value")):
            raise WikiError("A claim's subject and value cannot be empty.")
        if "predicate" in changes:
            self._check_predicate(changes["predicate"])
        listed = ", ".join(f"{field} is {text or 'not stated'}" for field, text in changes.items())
        data = {"withdraw": self._in_every_language(claim, changes), "set": dict(changes)}
        return self._record("correct", f"{claim.subject}, {claim.value}: {listed}", [claim.subject], data)

    def line(self, path: str, text: str) -> lines.Line:
        """The one sentence, table row or block of code in this document that holds the text."""
        return line_with(self._tables, path, text)

    def mark_line(self, line: lines.Line, mark: str, instead: str = "", item_id: str | None = None) -> Decision:
        """`mark` is "wrong" or "outdated". `instead` is what a wrong sentence should say."""
        if mark not in (lines.WRONG, lines.OUTDATED):
            raise WikiError(f"A line is marked {lines.WRONG} or {lines.OUTDATED}.")
        cited = lines.cite_line(self._tables, line) | {"mark": mark}
        words = lines.plain(line)
        summary = f"{cited['path']}: “{shortened(words)}” is {mark}"
        if instead := checked_note(instead):
            if mark != lines.WRONG or not lines.is_sentence(self._tables, line):
                raise WikiError("Only a wrong sentence takes other words. In a table, correct the claim's field.")
            if instead == words:
                raise WikiError("The source says that already. Change the words that are wrong.")
            cited, summary = cited | {"instead": instead}, f"{summary}, and should be “{instead}”"
        twins = self._translated(line, mark, instead)
        # A correction that someone wrote in a translation's own language outranks this one's words.
        own = (row.data["withdraw"][0] for row in decided_for(self._view) if row.kind == lines.WRONG)
        worded = [lines.cited_line(self._tables, one) for one in own if instead and "instead" in one]
        kept = [twin for twin in twins if lines.cited_line(self._tables, twin) in worded]
        summary += self._reach(line, twins, kept)
        twins = [twin for twin in twins if twin not in kept]
        return self._record(mark, summary, [cited["subject"]], {"withdraw": [cited, *twins]}, item_id=item_id)

    def mark_flagged(self, item_id: str, mark: str) -> Decision:
        item = self._item(item_id)
        line = lines.cited_line(self._tables, item.data["claim"]) if item.kind == "flag" else None
        if line is None:
            raise WikiError("Only a flag has a line to mark.")
        return self.mark_line(line, mark, item_id=item_id)

    def add_claim(
        self,
        subject: str,
        kind: str,
        value: str,
        path: str,
        quote: str,
        qualifiers: Mapping[str, str] | None = None,
    ) -> Decision:
        """A claim that the extractors missed. It passes their check, and lasts as long as its quote."""
        from wiki_pipeline.extract.check import problem
        from wiki_pipeline.extract.phrases import RelationPhrases

        kinds = declared(self._view.home.vocabulary)
        if kind not in kinds:
            raise WikiError(f"A claim's kind is one of: {', '.join(kinds)}.")
        found = self._tables.where(Document, path=path)
        if not found:
            raise NotFound(f"There is no document {path}.")
        document = next((row for row in found if quote in row.text), found[0])
        fields = dict(qualifiers or {})
        cited = {"subject": subject, "kind": kind, "value": value, "qualifiers": fields}
        cited |= {"source": document.source, "path": path, "title": document.subject, "quote": quote}
        claim = next(written_claims(self._tables, cited), None)
        if claim is None:
            raise WikiError(f"The quote is not in {path}. Copy it exactly.")
        section = self._tables.get(Section, claim.section_id)
        text, start = (
            document.text[section.char_start : section.char_end],
            claim.char_start - section.char_start,
        )
        named = "" if key(subject) == key(document.subject) else subject
        statement = Statement(kind, named, value, start, start + len(quote), fields)
        why = problem(statement, SectionText(text, section.heading_path, document.title, document.language), kinds)
        if kinds[kind].is_generic:
            misfits = (kinds[kind].misfit(*stated) for stated in kinds[kind].stated(value, fields).items())
            why = why or next(filter(None, misfits), None)
        if why:
            raise WikiError(f"The claim is not supported: {why}.")
        if kind == Kind.RELATION:
            predicate = self._check_predicate(fields.get("predicate", ""))
            if not RelationPhrases(self._view.home.vocabulary).states(quote, claim.subject, predicate, value):
                raise WikiError(f"The quote does not say that {claim.subject} {predicate} {value}.")
        return self._record("claim", f"{claim.subject} has the {kind} {value}", [claim.subject], {"claim": cited})

    def add_link(self, subject: str, predicate: str, target: str) -> Decision:
        """An edge on a person's word alone. It is never shown as stated by a source."""
        ends, _, sides = zip(*(side(self._tables, name) for name in (subject, target)), strict=True)
        if ends[0] == ends[1]:
            raise WikiError("A link needs two different entities.")
        named = [entity.name for entity in ends]
        data = {"predicate": self._check_predicate(predicate), "sides": list(sides)}
        return self._record("link", f"{named[0]} {predicate} {named[1]}", named, data)

    def add_entity(self, name: str, category: str | None = None, aliases: Sequence[str] = ()) -> Decision:
        """A name, its aliases and its category, on a person's word alone. Every reader sees them."""
        named = [text.strip() for text in (name, *aliases)]
        if not all(named):
            raise WikiError("A name or alias cannot be empty.")
        for row in self._view.readable(row for row in decisions.load(self._view.home) if row.kind == "hide"):
            if key(name) in map(key, row.subjects):
                raise WikiError(f'"{named[0]}" was hidden by {row.author}. To have it back, undo that.')
        return self._record("entity", f"{named[0]} is an entity", named, {"category": category})

    def hide_concept(self, name: str) -> Decision:
        """Nothing is gathered on it or linked to it. A document about it keeps its page."""
        named = as_written(self._tables, side(self._tables, name)[0])
        return self._record("hide", f"{named} is no concept", [named], {})

    def rename_concept(self, name: str, new: str) -> Decision:
        """The old name stays as an alias."""
        entity, new = side(self._tables, name)[0], " ".join(new.split())
        named = as_written(self._tables, entity)
        if not new or new == entity.name:
            raise WikiError(f'Give "{entity.name}" a new name.')
        if other := next((row for row in find(self._tables, new) if row != entity), None):
            raise WikiError(f'"{other.name}" already has that name. If they are one thing, merge them.')
        return self._record("rename", f'"{named}" is called "{new}"', [named, new], {})

    def _pair(self, kind: str, *texts: str) -> Decision:
        entities, named, sides = zip(*(side(self._tables, text) for text in texts), strict=True)
        if named[0] == named[1] and sides[0] == sides[1]:
            raise WikiError(f'Both sides are "{named[0]}". Tell things of one name apart as NAME@PATH.')
        shown = texts if named[0] == named[1] else named  # namesakes are told apart by their paths or ids
        summary = f'"{shown[0]}" and "{shown[1]}" are {"one thing" if kind == "merge" else "different things"}'
        item_id = merge_item_id(*(entity.name for entity in entities))
        return self._record(kind, summary, named, {"sides": list(sides)}, item_id=item_id)

    def _kept_first(self, item: Proposal, keep: str | None) -> Sequence[str]:
        for names in (item.entity_ids, item.subjects):
            if keep is None or keep in names:
                return item.entity_ids[:: -1 if keep == names[1] != names[0] else 1]
        raise WikiError(f"Keep one of: {', '.join(item.subjects)}.")

    def _in_every_language(self, claim: Claim, fields: Collection[str] = ()) -> list[dict[str, Any]]:
        """The claim, and those of its document's translations that state the same."""
        vocabulary = self._view.home.vocabulary
        others = {row.doc_id for row in lines.in_translations(self._tables, claim.doc_id, vocabulary)}
        alike = [row for row in self._tables.where(Claim, entity_id=claim.entity_id) if row.kind == claim.kind]
        if others and claim.kind == Kind.PARAMETER:
            alike = next(group for group in same_matter(declared(vocabulary)[claim.kind], alike) if claim in group)
        compared = ("default", "predicate", "method", *fields)
        twins = (
            row
            for row in alike
            if row.doc_id in others and row.value == claim.value
            if all(row.qualifiers.get(field) == claim.qualifiers.get(field) for field in compared)
        )
        return [self._cite(row, fields) for row in (claim, *twins)]

    def _cite(self, claim: Claim, fields: Collection[str] = ()) -> dict[str, Any]:
        """As its source has it, whatever a settlement has taken from it."""
        return cite(self._tables, self._tables.one(WithdrawnClaim, claim_id=claim.claim_id) or claim, fields)

    def _translated(self, line: lines.Line, mark: str, instead: str = "") -> list[dict[str, Any]]:
        return [
            lines.cite_line(self._tables, other)
            | {"mark": lines.PARTLY if lines.says_more(self._tables, other, line) else mark}
            | ({"instead": instead} if instead else {})
            for other in lines.translated(self._tables, line, self._view.home.vocabulary)
        ]

    def _reach(self, line: lines.Line, twins: Sequence[dict[str, Any]], kept: Sequence[dict[str, Any]]) -> str:
        """The reviewer must know which translations change, and which are left to them."""
        others = lines.in_translations(self._tables, line.doc_id, self._view.home.vocabulary)
        outcomes = {one["path"]: " ({} keeps its own correction)" if one in kept else " (in {} too)" for one in twins}
        languages = defaultdict(list)
        for row in others:
            languages[outcomes.get(row.path, " (not found in {}: mark it there too)")].append(row.language)
        return "".join(outcome.format(", ".join(codes)) for outcome, codes in languages.items())

    def _settle(self, item: Proposal, keep: str) -> Decision:
        if item.kind != "conflict":
            raise WikiError("Only a conflict or a merge has something to keep.")
        claims, vocabulary = list(map(self._claim, item.claim_ids)), self._view.home.vocabulary
        kind = declared(vocabulary).get(claims[0].kind)
        if kind is None:
            raise WikiError(f"The kind {claims[0].kind} is no longer declared. Build the wiki again.")
        sides = sides_of(kind, claims, vocabulary)
        if not sides:  # mutual dependencies: a side is named by what depends
            named = zip(item.subjects, item.entity_ids, strict=True)
            sides = {name: [row for row in claims if row.entity_id == own] for name, own in named}
        by_id = (value for value, group in sides.items() if any(row.claim_id == keep for row in group))
        by_value = (value for value in sides if agree(keep, value, vocabulary))
        right = keep if keep in sides else next(by_id, None) or next(by_value, None)
        if right is None:
            raise WikiError(f"Keep one of: {', '.join(sides)}.")
        losing = overruled(kind, sides, right)
        # Where the sides differ in a field, the rest of a losing claim is as true as it was.
        is_of_field = kind.conflict and kind.name != Kind.DISPUTED and kind.conflict.differs != kind.value_field
        cleared = {kind.conflict.differs: ""} if kind.conflict and is_of_field else {}
        wrong = [self._cite(row, cleared) for row in with_repeats(self._tables, losing)]
        for claim in losing if kind.name == Kind.DISPUTED else ():  # prose is compared within one language
            document = self._tables.get(Document, claim.doc_id)
            for line in lines.lines_between(self._tables, document, claim.char_start, claim.char_end):
                wrong += [one | {"translates": self._cite(claim)} for one in self._translated(line, lines.WRONG)]
        data: dict[str, Any] = {"withdraw": wrong, "kept": [self._cite(row) for row in sides[right]]}
        data |= {"set": cleared} if cleared else {}
        return self._record("conflict", f"{item.summary}{KEPT}{right}", item.subjects, data, item_id=item.item_id)

    def _answer(self, item: Proposal, approved: bool) -> Decision:
        summary = f"{'Approved' if approved else 'Rejected'}: {item.summary}"
        return self._record(item.kind, summary, item.subjects, item.data, item_id=item.item_id, approved=approved)

    def _item(self, item_id: str) -> Proposal:
        if earlier := next((row for row in decided_for(self._view) if row.item_id == item_id), None):
            raise AlreadyDecided(earlier)
        item = next((row for row in proposals(self._view) if row.item_id == item_id), None)
        if item is None:
            raise NotFound(f"No review item has the id {item_id}. `wiki review list` shows them.")
        return item

    def _claim(self, claim_id: str) -> Claim:
        claim = self._tables.one(Claim, claim_id=claim_id)
        if claim is None:
            raise NotFound(f"No claim has the id {claim_id}. `wiki claim list NAME` shows them.")
        if is_corrected(self._tables, claim):
            raise WikiError("A decision made this claim. Undo that first: see `wiki review decisions`.")
        return claim

    def _check_predicate(self, predicate: str) -> str:
        known = dict.fromkeys([*self._view.home.vocabulary.load("relations")["predicates"], "see_also"])
        if predicate not in known:
            raise WikiError(f"A relation's predicate is one of: {', '.join(known)}.")
        return predicate

    def _record(self, kind: str, summary: str, subjects: Sequence[str], data: Any, **more: Any) -> Decision:
        more |= {"summary": summary, "subjects": tuple(subjects), "data": data, "note": self._note}
        return decisions.record(self._view.home, kind, author=self._author, **more)
