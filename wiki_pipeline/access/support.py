"""Which decisions a reader has. Like a claim, a decision holds only for those who may read what it rests on.

Support is worked out from the names, paths and quotes in a decision, so it follows edits and new rules.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from msgspec.structs import replace

from wiki_pipeline.access.visible import Visible
from wiki_pipeline.link import find
from wiki_pipeline.link.entities.uses import TableId, Use, is_used
from wiki_pipeline.link.review.corrections import cited_claims
from wiki_pipeline.link.review.places import at_its_path
from wiki_pipeline.link.review.settlements import KEPT, is_opposed, kept_value
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Conflict, Subject
from wiki_pipeline.store.tables.ledger import Restriction
from wiki_pipeline.store.tables.review import Decision, Proposal
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

#: A document or a claim, as a decision names it.
Cited = dict[str, Any]
#: Makes some tables of the visible documents and some decisions.
Link = Callable[[Sequence[Decision], Sequence[type[Any]]], Mapping[type[Any], Sequence[Any]]]


class Support:
    """`latest` knows the deleted documents."""

    def __init__(self, visible: Visible, latest: Tables, vocabulary: Vocabulary, link: Link) -> None:
        self._whole, self._visible, self._hidden, self._latest = visible.whole, visible, visible.hidden, latest
        self._vocabulary, self._link = vocabulary, link
        # Not `cached_property`, whose lock all audiences would share before Python 3.12.
        self._uses, self._unsettled = cache(self._link_uses), cache(self._link_unsettled)

    def readable(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Those that hold for the reader, less their parts that are about hidden documents."""
        return [part for decision in decisions if (part := self._part_of(decision))]

    def _part_of(self, decision: Decision) -> Decision | None:
        if not self._hidden.isdisjoint(decision.doc_ids):
            return None
        if "withdraw" in decision.data:
            return self._withdrawal(decision)
        if decision.kind in ("merge", "split"):
            return self._pair(decision)
        if "sides" in decision.data:  # a link, which is found again by its names alone
            return self._pair(decision) if all(map(self._knows, decision.subjects)) else None
        return decision if self._holds(decision) else None

    def _holds(self, decision: Decision) -> bool:
        if "claim" in decision.data:
            return self._may_read(decision.data["claim"])
        match decision.kind:
            case "scopes" | "site" | "entity":  # on a person's word alone, and for everyone
                return True
            case "rename":
                return self._is_used(decision.subjects[0])
            case "conflict":
                is_shown = self._unsettled().has(Conflict, conflict_id=decision.item_id)
                return is_shown or not self._may_be_secret(decision.subjects)
            case "synonym" | "hide":  # neither word is in the tables as a name
                word = decision.data.get("word", "".join(decision.subjects[:1])).lower()
                return any(word in document.text.lower() for document in self._visible.rows(Document))
        return all(map(self._means_the_same, decision.subjects)) and self._sees_the_item(decision)

    def _withdrawal(self, decision: Decision) -> Decision | None:
        withdrawn = [cited for cited in decision.data["withdraw"] if self._may_read(cited)]
        kept = kept_value(decision)
        if kept is not None:
            withdrawn = [cited for cited in withdrawn if self._sees_what_was_kept(decision, cited, kept)]
        if withdrawn == decision.data["withdraw"]:
            return decision
        if not withdrawn:
            return None
        # The summary lists every value that was in dispute.
        summary = f"{withdrawn[0]['subject']}, {withdrawn[0]['value']}." + f"{KEPT}{kept}" * (kept is not None)
        return replace(decision, summary=summary, data=decision.data | {"withdraw": withdrawn})

    def _sees_what_was_kept(self, decision: Decision, withdrawn: Cited, kept: str) -> bool:
        if is_opposed(self._unsettled(), withdrawn, kept, self._vocabulary):
            return True
        # A settlement outlasts the claim that it kept, for those who could read that claim.
        sources = decision.data.get("kept", ())
        if any(self._may_read(cited) and not cited_claims(self._unsettled(), cited) for cited in sources):
            return True
        return all(map(self._may_read, sources)) and not self._may_be_secret(decision.subjects)

    def _pair(self, decision: Decision) -> Decision | None:
        sides = []
        for name, side in zip(decision.subjects, decision.data.get("sides", [{}, {}]), strict=True):
            cited = side.get("evidence", [])
            evidence = list(filter(self._may_read, cited))
            if cited and not evidence and (side.get("only") or not self._is_used(name)):
                return None
            if not cited and not self._knows(name):
                return None
            sides.append(side | {"evidence": evidence})
        return replace(decision, data=decision.data | {"sides": sides}) if "sides" in decision.data else decision

    def _sees_the_item(self, decision: Decision) -> bool:
        """For an answer to an item that stays in the tables. A change of schema rests on the export that shows it."""
        tables = (table for table in all_tables().values() if issubclass(table, Proposal))
        found = (item for table in tables for item in self._whole.where(table, item_id=decision.item_id))
        item = next(found, None) if decision.item_id else None
        if item is None:
            return True
        exports = {row.doc_id for row in self._whole.where(Document, kind="schema")}.intersection(item.doc_ids)
        return not exports <= self._hidden if exports else self._hidden.isdisjoint(item.doc_ids)

    def _may_read(self, cited: Cited) -> bool:
        """Linking follows a citation to any document with its quote, so it must be placed among all of them."""
        quote = cited.get("quote", "")
        present = at_its_path(self._whole, Document, cited)
        if any(quote in row.text for row in present):
            return self._hidden.isdisjoint(row.doc_id for row in present)
        # Another file may have taken the path of one that moved, or was deleted.
        if any(quote in document.text for document in self._hidden_documents):
            return False
        restrictions = at_its_path(self._latest, Restriction, cited)
        if holders := [row.doc_id for row in present] + [row.doc_id for row in restrictions]:
            return self._hidden.isdisjoint(holders)
        return not self._hides_deleted or any(quote in document.text for document in self._visible.rows(Document))

    def _means_the_same(self, name: str) -> bool:
        """Whether the reader knows what the operator means by it, and not merely a namesake."""
        meant = find(self._whole, name)
        is_namesake = len(meant) > 1 and meant[0].doc_ids and self._hidden.issuperset(meant[0].doc_ids)
        return self._knows(name) and not is_namesake

    def _knows(self, name: str) -> bool:
        return self._is_used(name) or not self._may_be_secret([name])

    def _is_used(self, name: str) -> bool:
        return is_used(self._uses(), name)

    def _may_be_secret(self, names: Iterable[str]) -> bool:
        """For support that is nowhere to be found: whether a hidden document could have given it."""
        entities = (entity for name in names for entity in find(self._whole, name))
        return self._hides_deleted or any(not self._hidden.isdisjoint(entity.doc_ids) for entity in entities)

    @cached_property
    def _hidden_documents(self) -> list[Document]:
        return [document for document in self._whole.rows(Document) if document.doc_id in self._hidden]

    @property
    def _hides_deleted(self) -> bool:
        return len(self._hidden) > len(self._hidden_documents)

    def _link_uses(self) -> Tables:
        """With no other decision, since one that rests on a hidden document could bring in a name."""
        named = [row for row in self._whole.rows(Decision) if row.kind in ("entity", "rename")]
        return Tables(self._link(named, (Use, TableId)))

    def _link_unsettled(self) -> Tables:
        """The reader's entities, claims and conflicts, before any conflict was answered."""
        decisions = self.readable(row for row in self._whole.rows(Decision) if row.kind != "conflict")
        return Tables(self._link(decisions, (Document, Claim, Subject, Conflict)))
