"""Results as compact Markdown for an agent, in parts of bounded length."""

from collections.abc import Iterable, Iterator, Sequence

from wiki_pipeline.discovery.results import Discovery, Source
from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.home.view import View
from wiki_pipeline.query.ask import Answer, Citation, NearPage
from wiki_pipeline.query.graph import Graph
from wiki_pipeline.query.page import PageResult
from wiki_pipeline.query.search import SearchResult, SearchResults
from wiki_pipeline.store.tables.corpus import Claim, Document

#: In characters.
LONGEST_PART = 10_000
_LONGEST_QUOTE = 200


def part(blocks: Iterable[str], offset: int) -> str:
    """The reply from `offset` on. A long one is cut at a line's end, and says how to go on."""
    text = "\n\n".join(blocks)
    if offset >= len(text):
        raise WikiError(f"This reply has only {len(text)} characters. Start again with offset=0.")
    end = offset + LONGEST_PART
    if end >= len(text):
        return text[offset:]
    end = text.rfind("\n", offset + LONGEST_PART // 2, end) + 1 or end
    more = f"For more, call again with the same arguments and offset={end}."
    return f"{text[offset:end]}\n[Cut after {end} of {len(text)} characters. {more}]"


def answer(found: Answer) -> Iterator[str]:
    if found.answer is None:
        yield f"Not found in version {found.version} of the wiki (confidence {found.confidence:.2f})."
        if found.suggestions:
            yield f"Similar names: {', '.join(found.suggestions)}."
        yield from _nearest(found.nearest)
        return
    yield from filter(None, [found.notice, found.answer])
    yield f"Sources (version {found.version}, confidence {found.confidence:.2f}):"
    for number, cited in enumerate(found.citations, 1):
        day = cited.modified_at.date().isoformat() if cited.modified_at else None
        about = ", ".join(filter(None, [cited.author, day, _status(cited.status)]))
        yield f"[{number}] {_span(cited)}{about and f' ({about})'}: {_quote(cited.quote)}"
    cited_ids = {cited.doc_id for cited in found.citations}
    yield from _nearest([page for page in found.nearest if page.doc_id not in cited_ids])


def _nearest(pages: Sequence[NearPage]) -> Iterator[str]:
    if pages:
        yield "Nearest pages: " + "; ".join(f"{page.title} ({page.path})" for page in pages)


def passages(found: SearchResults) -> Iterator[str]:
    yield f"{len(found.results)} passages (version {found.version})."
    if found.results and not found.relevant:
        yield "These are only the nearest there are, and probably not about the query."
    if found.corrected:
        yield "Searched for " + ", ".join(f"{now} in place of {was}" for was, now in found.corrected.items())
    for number, result in enumerate(found.results, 1):
        about = filter(None, [" > ".join(result.heading_path) or result.title, _status(result.status), *result.review])
        yield f"[{number}] {_span(result)} ({', '.join(about)})\n{result.text.strip()}"


def page(found: PageResult) -> Iterator[str]:
    if found.namesakes:
        yield f"Other entities have this name too. Their ids: {', '.join(found.namesakes)}."
    yield found.markdown


def relations(view: View, graph: Graph) -> Iterator[str]:
    names = {node.entity_id: node.name for node in graph.nodes}
    yield f"{len(graph.edges)} relations around {graph.nodes[0].name} (version {view.version})."
    if graph.truncated:
        yield f"Cut to the nearest {len(names)} entities. Narrow `predicates`, or start from one of these."
    lines = []
    for edge in graph.edges:
        how = "added by a person" if edge.by_hand else "inferred"
        ground = f"{how}; no source states it" if edge.inferred else "stated"
        # The claim is missing if a version was published since the walk.
        if edge.claim_ids and (claim := view.tables.one(Claim, claim_id=edge.claim_ids[0])):
            ground = f"{view.tables.get(Document, claim.doc_id).path} {claim.char_start}-{claim.char_end}"
        lines.append(f"- {names[edge.subject_id]} {edge.predicate} {names[edge.object_id]} ({ground})")
    yield "\n".join(lines)


def assets(found: Discovery) -> Iterator[str]:
    yield f"{len(found.assets)} assets, for the intent {found.intent} (version {found.version})."
    for number, asset in enumerate(found.assets, 1):
        yield f"[{number}] {asset.id} ({asset.kind}, score {asset.score:.1f})\nWhy: {'; '.join(asset.why)}"
        yield asset.knowledge
        if asset.citations:
            yield f"Sources: {', '.join(map(_span, asset.citations[:3]))}"
    if found.documents:
        yield f"Worth reading: {', '.join(document.path for document in found.documents)}"


def excerpt(view: View, path: str, start: int, end: int | None, context: int) -> Iterator[str]:
    """Several sources may have the same path, and each then gives its text."""
    documents = view.tables.where(Document, path=path)
    if not documents:
        raise NotFound(f"There is no document {path}. Give the path as a citation has it.")
    for document in documents:
        length = len(document.text)
        first = min(max(start - context, 0), length)
        last = length if end is None else min(max(start, end) + context, length)
        yield f"{path} in {document.source}, {first}-{last} of {length} characters (version {view.version}):"
        yield document.text[first:last]


def _span(place: Citation | SearchResult | Source) -> str:
    return f"{place.path} {place.char_start}-{place.char_end}"


def _status(status: str) -> str | None:
    return None if status == "published" else status


def _quote(text: str) -> str:
    line = " ".join(text.split())
    return f'"{line}"' if len(line) <= _LONGEST_QUOTE else f'"{line[:_LONGEST_QUOTE]}…" (cut; see `source`)'
