"""An answer being written: its paragraphs, its citations and the warnings that go with it."""

import re
from collections.abc import Iterable

from wiki_pipeline import markup
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.link.names import is_cjk
from wiki_pipeline.query.ask.results import Citation, Route
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.reading.windows import section_of
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.render.inputs import facts
from wiki_pipeline.render.inputs.standing import standing
from wiki_pipeline.render.parts import disputes
from wiki_pipeline.render.parts.review_notes import is_corrected
from wiki_pipeline.render.writing.citations import line_at
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.filenames import link_target
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables

MOST_LISTED = 200
#: A reply's confidence: it accounts for every word of the question; it leaves some over, or took them in one
#: of several senses; or it says only that the tables lack the fact, which a sentence may still hold.
EXACT, LOOSE, LACKING = 1.0, 0.7, 0.5
_MOST_WARNINGS = 5
_HEADING = re.compile(r"\A\s*(#+ [^\n]*|[^\n]+\n(=+|-+) *)\n")
_OTHER_LINK = re.compile(r"<a\s[^<>]*href|\[[^\[\]]+\](?!\()")
_MARKUP = re.compile(r"[<{]|^\s*(:::|!!!|>)", re.MULTILINE)


class Reply:
    def __init__(self, question: Question, home: Home, route: Route) -> None:
        self.tables = question.tables
        self.language = question.language
        self.excluded = question.excluded
        self.home, self.vocabulary = home, home.vocabulary
        self.labels = Labels(home.vocabulary, question.language)
        self.route = route
        self.confidence = EXACT
        self.paragraphs: list[str] = []
        self.citations: list[Citation] = []
        #: The marks of the citations that stand for a source's text as it is.
        self.verbatim: set[str] = set()
        self.entities: dict[str, Entity] = {}
        self.written_by: str | None = None
        self.notice: str | None = None
        answers = question.wording.words["answers"]
        self._phrases = answers["en"] | answers.get(question.language, {})
        self._numbers: dict[tuple[str, int, int], int] = {}

    def phrase(self, key: str, /, **values: str) -> str:
        return filled(self._phrases[key], values)

    def statement(self, subject: str, predicate: str, other: str) -> str:
        plainly = f"{{subject}} {predicate.replace('_', ' ')} {{object}}"
        return filled(self._phrases["predicates"].get(predicate, plainly), {"subject": subject, "object": other})

    def say(self, *paragraphs: str) -> None:
        self.paragraphs += filter(None, paragraphs)

    def list_items(self, items: Iterable[str], total: int) -> None:
        """`items` is lazy, so that what is left out is not cited."""
        lines = [f"- {item}" for _, item in zip(range(MOST_LISTED), items, strict=False)]
        if total > len(lines):
            lines.append(f"- {self.labels('more', count=total - len(lines))}")
        self.say("\n".join(lines))

    def about(self, entity: Entity) -> str:
        """Notes that the answer is about this entity, and gives its name as Markdown."""
        self.entities.setdefault(entity.entity_id, entity)
        return self.name(entity)

    def about_named(self, question: Question) -> None:
        for name in question.sure_names:
            self.about(name.entities[0])

    def name(self, entity: Entity) -> str:
        """Chinese text names things in Latin letters too, but an English reader needs the alias."""
        names = (name for name in (entity.name, *entity.aliases) if self.language == "zh" or not is_cjk(name))
        return literal(next(names, entity.name))

    def cite(self, claims: Iterable[Claim]) -> str:
        """Says so if none is current, or if a person has changed one, since its quote then states something else."""
        cited = list(claims)
        documents = [self.tables.get(Document, claim.doc_id) for claim in cited]
        marks = "".join(
            dict.fromkeys(self._mark(section_of(self.tables, c), c.char_start, c.char_end, c.claim_id) for c in cited)
        )
        if documents and all(document.is_retired for document in documents):
            marks += f" ({standing(documents[0], self.labels)})"
        return marks + f" ({self.labels('corrected')})" * any(is_corrected(self.tables, claim) for claim in cited)

    def cite_span(self, section: Section, start: int, end: int) -> str:
        """For a source's text as it is, to which `decided.tell` adds what people have decided about it."""
        self.verbatim.add(mark := self._mark(section, start, end, None))
        return mark

    def _mark(self, section: Section, start: int, end: int, claim_id: str | None) -> str:
        document = self.tables.get(Document, section.doc_id)
        number = self._numbers.setdefault((document.doc_id, start, end), len(self.citations) + 1)
        if number > len(self.citations):
            self.citations.append(
                Citation(
                    path=document.path,
                    char_start=start,
                    char_end=end,
                    quote=document.text[start:end],
                    doc_id=document.doc_id,
                    source=document.source,
                    title=document.title,
                    heading_path=section.heading_path,
                    page=section.page,
                    line=line_at(document, start),
                    author=document.author,
                    modified_at=document.modified_at,
                    status=document.status,
                    url=document.url,
                    claim_id=claim_id,
                )
            )
        return f"[{number}]"

    def quote(self, markdown: str, marks: str) -> None:
        """A source's own blocks. After code, a table or a list, the marks need a paragraph of their own."""
        text = cleaned(markdown)
        inline = not re.match(r"\s*([`~]{3}|\||>|[-*+] |\d+[.)] )|\s", text.rpartition("\n")[2])
        self.say(f"{text} {marks}" if inline else f"{text}\n\n{marks}")

    def warn(self, first: str = "") -> None:
        """Adds the warnings about the answer's entities, beginning with those that hold the text `first`."""
        found = [fact for key in self.entities for fact in self.tables.memo(facts.warnings, key, self.language)]
        found = [fact for fact in found if not self._is_quoted(fact.claims[0])]
        found.sort(key=lambda fact: first not in fact.text)
        for fact in found[:_MOST_WARNINGS]:
            self.warning(fact)
        if len(found) > _MOST_WARNINGS:
            more = self.labels("more", count=len(found) - _MOST_WARNINGS)
            self.say(f"**{self.labels('warning')}{self.labels('colon').rstrip()}** {more}")

    def warning(self, fact: facts.Fact) -> None:
        label = self.labels("deprecation" if fact.claims[0].kind == Kind.DEPRECATION else "warning")
        text = cleaned(re.sub(r"\n[ \t]*> ?", "\n", fact.text))
        gap = "\n\n" if "\n\n" in text else " "
        self.quote(f"**{label}{self.labels('colon').rstrip()}**{gap}{text}", self.cite(fact.claims))

    def dispute(self, dispute: disputes.Dispute) -> None:
        line = disputes.worded(dispute, self.vocabulary, self.labels, self.cite)
        if (
            paragraph := f"**{self.labels('disagreement')}{self.labels('colon').rstrip()}** {line}"
        ) not in self.paragraphs:
            self.say(paragraph)

    def dispute_what_is_cited(self) -> None:
        cited = list(self.citations)  # telling of a dispute adds more
        for dispute in (one for found in self.tables.memo(disputes.by_entity).values() for one in found):
            sides = (claim for claim in dispute.claims if claim.kind == Kind.DISPUTED)
            if any(side.doc_id == one.doc_id and overlap(side, one) for side in sides for one in cited):
                self.dispute(dispute)

    def has_quoted(self, doc_id: str, start: int, end: int, claim_id: str | None = None) -> bool:
        """Whether the answer shows this span already, within a passage or as this claim."""
        return any(
            cited.doc_id == doc_id and cited.char_start <= start and end <= cited.char_end
            for cited in self.citations
            if cited.claim_id in (None, claim_id)
        )

    def _is_quoted(self, claim: Claim) -> bool:
        return self.has_quoted(claim.doc_id, claim.char_start, claim.char_end, claim.claim_id)


def is_retired(tables: Tables, doc_id: str) -> bool:
    return tables.get(Document, doc_id).is_retired


def cleaned(markdown: str) -> str:
    """Without comments and site-generator tags. Most text has none, and needs no parser to be loaded."""
    if _MARKUP.search(markdown):
        markdown = markup.clean(markdown)
    return markdown.strip()


def with_inline_links(text: str, start: int, end: int) -> str:
    """A part of a document, with the links that would not survive being quoted written as `[text](address)`."""
    if not _OTHER_LINK.search(text, start, end):
        return text[start:end]
    parts = []
    for link in markup.links(text):
        if start <= link.start and link.end <= end and not link.image and _OTHER_LINK.match(text, link.start, link.end):
            parts += [text[start : link.start], f"[{literal(link.text)}]({link_target(link.target)})"]
            start = link.end
    return "".join([*parts, text[start:end]])


def without_heading(markdown: str) -> str:
    return _HEADING.sub("", markdown + "\n").strip()


def one_line(markdown: str) -> str:
    """A table cell or a wrapped sentence as inline Markdown, without the margin of a quote."""
    return " ".join(re.sub(r"<br\s*/?>|\n[ \t>]+", " ", markdown).replace("\\|", "|").split())


def filled(template: str, values: dict[str, str], file: str = "ask") -> str:
    try:
        return template.format(**values)
    except (KeyError, IndexError, ValueError):
        known = ", ".join(f"{{{name}}}" for name in values) or "none"
        raise WikiError(f"vocabulary/{file}.toml: “{template}” has a bad placeholder. It takes {known}.") from None
