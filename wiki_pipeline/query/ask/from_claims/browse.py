"""Answers that list a category, a folder or a tag."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from wiki_pipeline.index.terms import words
from wiki_pipeline.link.entities.categories import normalise
from wiki_pipeline.link.names import is_cjk
from wiki_pipeline.query.ask.reply import Reply, cleaned, is_retired, one_line
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import Token, share, spells_entity, terms_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs import facts
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_LONGEST_CATEGORY = 4


def category(question: Question, reply: Reply) -> None:
    """Every category whose name holds all that the question says: "services" lists each kind of service."""
    called = {at for at in range(len(question.tokens)) if question.means(at, "category")}
    asked = question.content(called)
    if not asked or not _wants_list(question, asked) or not question.meanings().isdisjoint(("how", "why")):
        return
    listed: set[str] = set()
    for name, members in _categories(question, reply, asked).items():
        list_members(reply, reply.phrase("members", name=literal(name)), {} if listed.issuperset(members) else members)
        listed.update(members)


def category_asked_for(question: Question, reply: Reply) -> tuple[Mapping[str, Claim], int]:
    """In "which backend services …", the members of those categories, and the position after their name."""
    asked = question.content()[:_LONGEST_CATEGORY]
    for length in range(len(asked), 0, -1):
        last = asked[length - 1]
        if (last.han or last.folded.endswith("s")) and (members := _of_categories(question, reply, asked[:length])):
            return members, question.tokens.index(last) + 1
    return {}, 0


def _of_categories(question: Question, reply: Reply, asked: list[Token]) -> dict[str, Claim]:
    return {key: claim for members in _categories(question, reply, asked).values() for key, claim in members.items()}


def _categories(question: Question, reply: Reply, asked: list[Token]) -> Mapping[str, Mapping[str, Claim]]:
    spoken = question.text[asked[0].start : asked[-1].end]
    translated = terms_of(normalise(spoken, reply.vocabulary))
    categories = reply.tables.memo(_members, reply.vocabulary)
    found = {}
    for name, members in categories.items():
        wordings = terms_of(" ".join({name, *(claim.value for claim in members.values())}))
        if share(asked, wordings) == 1 or (translated and translated <= terms_of(name)):
            found[name] = {**_in_other_language(name, categories, reply.vocabulary), **members}
    return found


def _in_other_language(
    name: str, categories: Mapping[str, Mapping[str, Claim]], vocabulary: Vocabulary
) -> Mapping[str, Claim]:
    """The members of its translation: a category of the same kind that translated pages give its members."""

    def kind(category: str) -> tuple[str, bool]:
        known = vocabulary.load("linking")["categories"]
        endings = (ending for ending in known if is_cjk(ending) and category.endswith(ending))
        last = max(endings, key=len, default=category.rpartition(" ")[2])
        return normalise(last, vocabulary), last == category

    shared = Counter(
        {
            other: len(members.keys() & categories[name].keys())
            for other, members in categories.items()
            if is_cjk(other) != is_cjk(name) and kind(other) == kind(name)
        }
    )
    return next((categories[other] for other, count in shared.most_common(1) if count), {})


def deprecated(question: Question, reply: Reply) -> None:
    """What is deprecated, in a category or anywhere. Each item has the source's words."""
    called = {at for at in range(len(question.tokens)) if question.means(at, "deprecated")}
    if not called or question.in_names or not question.meanings().isdisjoint(("how", "why", "meaning")):
        return
    tables, asked = reply.tables, question.content(called)
    members = _of_categories(question, reply, asked) if asked else {}
    if asked and not members:
        return
    entities = {claim.entity_id for claim in tables.where(Claim, kind=Kind.DEPRECATION)}
    stated = [
        (entity, fact)
        for entity in sorted((tables.get(Entity, key) for key in entities), key=lambda one: one.name.casefold())
        for fact in facts.facts(tables, entity.entity_id, [Kind.DEPRECATION], reply.language)
    ]
    whole = [(entity, fact) for entity, fact in stated if entity.entity_id in members and _is_of_whole(entity, fact)]
    if "denial" in question.meanings():
        gone = {entity.entity_id for entity, _ in whole}
        list_members(reply, reply.phrase("not_deprecated"), {key: members[key] for key in members.keys() - gone})
    elif listed := whole or stated:
        reply.say(reply.phrase("none_deprecated") if asked and not whole else "", reply.phrase("deprecated"))
        items = (
            f"{reply.name(entity)}{reply.labels('colon')}{one_line(cleaned(fact.text))} {reply.cite(fact.claims)}"
            for entity, fact in listed
        )
        reply.list_items(items, len(listed))


def _is_of_whole(entity: Entity, fact: facts.Fact) -> bool:
    """Whether the entity itself is deprecated, and not one of its settings."""
    first_sentence = re.split(r"\.\s|。", fact.text, maxsplit=1)[0]
    is_page_wide = fact.text.startswith("status:")
    return is_page_wide or spells_entity(first_sentence, entity)


def folder_or_tag(question: Question, reply: Reply) -> None:
    """The subjects of the documents in a folder, or with a tag, that is named just as the question says."""
    called = {at for at in range(len(question.tokens)) if question.means(at, "pages")}
    asked = question.content(called)
    if not asked or "list" not in question.meanings() or not question.meanings().isdisjoint(("how", "why")):
        return
    spoken = question.text[asked[0].start : asked[-1].end]
    for (kind, name), doc_ids in reply.tables.memo(_collections).items():
        if words(name) in (words(spoken), words(normalise(spoken, reply.vocabulary))):
            first_claims: dict[str, Claim] = {}
            documents = (reply.tables.get(Document, doc_id) for doc_id in doc_ids)
            for document in sorted(documents, key=lambda document: document.language != reply.language):
                claims = reply.tables.where(Claim, doc_id=document.doc_id)
                if own := next((claim for claim in claims if claim.subject == document.subject), None):
                    first_claims.setdefault(own.entity_id, own)
            list_members(reply, reply.phrase(kind, name=literal(name)), first_claims)
            return


def _collections(tables: Tables) -> Mapping[tuple[str, str], list[str]]:
    found = defaultdict(list)
    for doc_id, path, tags in tables.select(Document, "doc_id", "path", "tags"):
        for folder in dict.fromkeys(path.split("/")[:-1]):
            found["folder", folder].append(doc_id)
        for tag in tags:
            found["tag", tag].append(doc_id)
    return dict(sorted(found.items()))


def list_members(reply: Reply, lead_in: str, members: Mapping[str, Claim]) -> None:
    def rank(entity: Entity) -> tuple[bool, str]:
        return is_retired(reply.tables, members[entity.entity_id].doc_id), entity.name.casefold()

    entities = sorted((reply.tables.get(Entity, key) for key in members if key not in reply.excluded), key=rank)
    if entities:
        reply.say(lead_in)
        items = (f"{reply.name(entity)} {reply.cite([members[entity.entity_id]])}" for entity in entities)
        reply.list_items(items, len(entities))


def _wants_list(question: Question, asked: list[Token]) -> bool:
    return not question.meanings().isdisjoint(("list", "category")) or asked[-1].folded.endswith("s")


def _members(tables: Tables, vocabulary: Vocabulary) -> Mapping[str, Mapping[str, Claim]]:
    """For each category, largest first, its entities and the claim that puts each there."""
    members: dict[str, dict[str, Claim]] = defaultdict(dict)
    for claim in tables.where(Claim, kind=Kind.CATEGORY):
        members[normalise(claim.value, vocabulary)].setdefault(claim.entity_id, claim)
    return dict(sorted(members.items(), key=lambda item: (-len(item[1]), item[0])))
