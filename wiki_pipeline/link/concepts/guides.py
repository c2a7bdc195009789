"""Where to read of a concept: the titles and headings that name it, then the documents that name it most."""

from collections.abc import Iterator
from typing import NamedTuple

from wiki_pipeline.link.concepts import grammar
from wiki_pipeline.link.concepts.candidates import DOCUMENTS
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.grammar import Part
from wiki_pipeline.link.concepts.spots import Form, Spot, find_spots
from wiki_pipeline.link.concepts.statements import Saying
from wiki_pipeline.link.inputs import per_document
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim, Sentence
from wiki_pipeline.store.tableset import Tables

#: Of one concept, in one language. Headings and reports of one day fill what other titles leave, and then lines.
_MOST_TITLES, _MOST_WITH_HEADINGS, _MOST_WITH_LINES = 10, 6, 4
#: For each line that is wanted, so many are compared.
_LINES_CONSIDERED = 3
#: A longer heading is a step of a procedure.
_LONGEST_HEADING = 80


class _Line(NamedTuple):
    """The lower, the better."""

    #: Whether it tells of one day, or has a pronoun that only its document explains.
    is_last_resort: bool
    #: Whether it leans on what stands around it.
    dangles: bool
    part: Part
    #: Its number among the concept's spots in its document.
    spot: int


class _Heading(NamedTuple):
    length: int
    is_title: bool
    is_of_an_occasion: bool


class _Naming(Interim):
    """A document that names a concept."""

    #: The concept, and the language.
    page: str
    doc_id: str
    spots: int
    heading: _Heading | None
    #: Whether the page has something of it already.
    is_source: bool
    line: _Line | None


class _Guide(Interim):
    doc_id: str
    concept: str
    #: None for the document's title or heading.
    spot: int | None


def find(corpus: Corpus) -> Iterator[Claim]:
    rows = corpus.tables.where(_Guide, doc_id=corpus.doc_id)
    headed = _headed(corpus) if any(row.spot is None for row in rows) else {}
    for row in rows:
        spot, place = headed[row.concept] if row.spot is None else (corpus.by_concept[row.concept][row.spot], "line")
        yield from corpus.claim(Kind.GUIDE, spot.written, corpus.quote(spot.sentence), spot.sentence, {"of": place})


@per_document(_Naming)
def namings(tables: Tables, doc_id: str) -> Iterator[_Naming]:
    corpus = Corpus(tables, doc_id)
    if corpus.document.is_retired:
        return
    headed, saying = _headed(corpus), {row.concept for row in tables.where(Saying, doc_id=doc_id) if row.said}
    for concept in dict.fromkeys([*corpus.by_concept, *headed]):
        spots, heading, line = corpus.by_concept.get(concept, []), None, None
        is_source = concept in saying or any(map(corpus.is_at_home, spots))
        if concept in headed:
            spot, place = headed[concept]
            heading = _Heading(len(spot.sentence.words), place == "document", corpus.is_occasion)
        elif not is_source:
            line = min(filter(None, (_line(spot, number, corpus) for number, spot in enumerate(spots))), default=None)
        if heading or is_source or line:
            yield _Naming(f"{concept}\0{corpus.document.language}", doc_id, len(spots), heading, is_source, line)


@step((_Naming, "page"), _Guide)
def guides(tables: Tables, page: str) -> Iterator[_Guide]:
    concept, rows = page.partition("\0")[0], tables.where(_Naming, page=page)
    headings = {row.doc_id: row.heading for row in rows if row.heading}
    ranked = sorted(headings, key=lambda doc_id: (headings[doc_id].length, not headings[doc_id].is_title))
    chosen = [one for one in ranked if headings[one].is_title and not headings[one].is_of_an_occasion]
    if len(chosen) < _MOST_WITH_HEADINGS:
        chosen += [one for one in ranked if one not in chosen][: _MOST_WITH_HEADINGS - len(chosen)]
    yield from (_Guide(doc_id, concept, None) for doc_id in chosen[:_MOST_TITLES])
    others = sorted((row for row in rows if not row.heading), key=lambda row: -row.spots)
    yield from (_Guide(doc_id, concept, line.spot) for line, doc_id in _lines(others, len(chosen)))


def _lines(documents: list[_Naming], guides: int) -> Iterator[tuple[_Line, str]]:
    """One from each of some documents that give no statement. Under its title, it shows where the thing is needed."""
    if (room := _MOST_WITH_LINES - guides) <= 0:
        return
    sources, lines, good = guides, [], 0
    for row in documents:
        sources += row.is_source
        if row.line:
            lines.append((row.line, row.doc_id))
            if (good := good + (not row.line.is_last_resort)) == room * _LINES_CONSIDERED:
                break
    for shown, (line, doc_id) in enumerate(sorted(lines, key=lambda one: one[0][:3])[:room], sources):
        if shown < DOCUMENTS or not line.is_last_resort:
            yield line, doc_id


def _line(spot: Spot, number: int, corpus: Corpus) -> _Line | None:
    sentence, lexicon = spot.sentence, corpus.lexicon
    if not grammar.is_a_line(sentence, lexicon) or (part := grammar.part_of(spot, lexicon)) is Part.ASIDE:
        return None
    has_a_pronoun = lexicon.regex("@{concepts.statements.pronouns}").search(sentence.words, 0, spot.start)
    return _Line(bool(has_a_pronoun) or corpus.is_occasion, grammar.dangles(sentence.words, lexicon), part, number)


def _headed(corpus: Corpus) -> dict[str, tuple[Spot, str]]:
    """For each concept, the title or else the first heading that names it, and what that stands for."""
    document, terms, titles = corpus.document, corpus.terms, list(_title(corpus))
    headings = (row for row in corpus.sentences if row.place == "heading" and len(row.words) <= _LONGEST_HEADING)
    found: dict[str, tuple[Spot, str]] = {}
    lines = [*titles, *(row for row in headings if row.words.replace("`", "") != document.title)]
    for spot in find_spots(lines, corpus.named.spellings, corpus.lexicon):
        concept, term = terms.concept(spot.key), terms[spot.key]
        # Capitals in a heading prove nothing, so the running text has to.
        is_meant = (concept in corpus.by_concept or Form.LOWER in term.forms) and term.may_be_spelt(spot.written)
        is_own = corpus.is_at_home(spot) or (spot.sentence in titles and key(document.subject) in terms)
        if is_meant and not is_own:
            found.setdefault(concept, (spot, "document" if spot.sentence in titles else "section"))
    return found


def _title(corpus: Corpus) -> Iterator[Sentence]:
    """If the document holds it, in front matter or a heading, so that it can be cited."""
    document = corpus.document
    start = document.text.find(document.title) if document.kind == "prose" and document.title else -1
    end = start + len(document.title)
    for section in list(corpus.sections.values())[:2] if start >= 0 else ():
        if section.char_start <= start and end <= section.char_end:
            yield Sentence(document.doc_id, section.section_id, "heading", start, end, document.title)
