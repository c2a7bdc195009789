"""Where to read of a concept: the titles and headings that name it, then the documents that name it most."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wiki_pipeline.link.concepts import grammar, statements
from wiki_pipeline.link.concepts.candidates import DOCUMENTS
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.grammar import Part
from wiki_pipeline.link.concepts.spots import Form, Spot
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Section, Sentence

#: Of one concept, in one language. Headings and reports of one day fill what other titles leave, and then lines.
_MOST_TITLES, _MOST_WITH_HEADINGS, _MOST_WITH_LINES = 10, 6, 4
#: For each line that is wanted, so many are compared.
_LINES_CONSIDERED = 3
#: A longer heading is a step of a procedure.
_LONGEST_HEADING = 80


class _Line(NamedTuple):
    spot: Spot
    #: Whether it tells of one day, or has a pronoun that only its document explains.
    is_last_resort: bool
    #: Whether it leans on what stands around it.
    dangles: bool
    part: Part


def _merit(line: _Line) -> tuple[bool, bool, Part]:
    return line.is_last_resort, line.dangles, line.part


def find(corpus: Corpus) -> Iterator[Claim]:
    titles = dict.fromkeys(_titles(corpus))
    headings = (row for row in corpus.tables.where(Sentence, place="heading") if _is_a_topic(row, corpus))
    naming: dict[tuple[str, str], dict[str, list[Spot]]] = defaultdict(dict)
    for spot in corpus.terms.spots:
        naming[_page(spot, corpus)].setdefault(spot.sentence.doc_id, []).append(spot)
    headed: dict[tuple[str, str], dict[str, Spot]] = defaultdict(dict)
    for spot in corpus.terms.scan([*titles, *headings]):
        page, document = _page(spot, corpus), corpus.documents[spot.sentence.doc_id]
        # Capitals in a heading prove nothing, so the running text has to.
        is_meant = document.doc_id in naming[page] or Form.LOWER in corpus.terms.by_key[spot.key].forms
        is_meant = is_meant and corpus.terms.by_key[spot.key].may_be_spelt(spot.written)
        is_own = corpus.is_at_home(spot) or (spot.sentence in titles and key(document.subject) in corpus.terms.by_key)
        if is_meant and not is_own and not document.is_retired:
            headed[page].setdefault(document.doc_id, spot)
    for page, by_document in naming.items():
        spots = sorted(headed[page].values(), key=lambda spot: len(spot.sentence.words))
        chosen = [spot for spot in spots if spot.sentence in titles and spot.sentence.doc_id not in corpus.occasions]
        chosen += [spot for spot in spots if spot not in chosen][: max(0, _MOST_WITH_HEADINGS - len(chosen))]
        others = sorted((by_document[one] for one in by_document if one not in headed[page]), key=len, reverse=True)
        for spot in (*chosen[:_MOST_TITLES], *_lines(others, len(chosen), corpus)):
            place = "document" if spot.sentence in titles else "section" if spot.sentence.place == "heading" else "line"
            yield from corpus.claim(Kind.GUIDE, spot.written, corpus.quote(spot.sentence), spot.sentence, {"of": place})


def _page(spot: Spot, corpus: Corpus) -> tuple[str, str]:
    return corpus.terms.concept(spot.key), corpus.documents[spot.sentence.doc_id].language


def _lines(documents: list[list[Spot]], guides: int, corpus: Corpus) -> Iterator[Spot]:
    """One from each of some documents that give no statement. Under its title, it shows where the thing is needed."""
    if (room := _MOST_WITH_LINES - guides) <= 0:
        return
    sources, lines = guides, []
    for spots in documents:
        if corpus.documents[spots[0].sentence.doc_id].is_retired:
            continue
        if any(corpus.is_at_home(spot) or statements.part_if_said(spot, corpus) is not None for spot in spots):
            sources += 1
        elif line := min(filter(None, (_line(spot, corpus) for spot in spots)), key=_merit, default=None):
            lines.append(line)
            if sum(not line.is_last_resort for line in lines) == room * _LINES_CONSIDERED:
                break
    for shown, line in enumerate(sorted(lines, key=_merit)[:room], sources):
        if shown < DOCUMENTS or not line.is_last_resort:
            yield line.spot


def _line(spot: Spot, corpus: Corpus) -> _Line | None:
    sentence, lexicon = spot.sentence, corpus.lexicon
    if not grammar.is_a_line(sentence, lexicon) or (part := grammar.part_of(spot, lexicon)) is Part.ASIDE:
        return None
    has_a_pronoun = lexicon.regex("@{concepts.statements.pronouns}").search(sentence.words, 0, spot.start)
    is_last_resort = bool(has_a_pronoun) or sentence.doc_id in corpus.occasions
    return _Line(spot, is_last_resort, grammar.dangles(sentence.words, lexicon), part)


def _is_a_topic(heading: Sentence, corpus: Corpus) -> bool:
    is_title = heading.words.replace("`", "") == corpus.documents[heading.doc_id].title
    return not is_title and len(heading.words) <= _LONGEST_HEADING


def _titles(corpus: Corpus) -> Iterator[Sentence]:
    """Those that their documents hold, in front matter or a heading, and that can therefore be cited."""
    for document in corpus.documents.values():
        start = document.text.find(document.title) if document.kind == "prose" and document.title else -1
        end = start + len(document.title)
        for section in corpus.tables.where(Section, doc_id=document.doc_id)[:2] if start >= 0 else ():
            if section.char_start <= start and end <= section.char_end:
                yield Sentence(document.doc_id, section.section_id, "heading", start, end, document.title)
