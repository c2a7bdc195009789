"""Questions that name a document by its file."""

import re
from collections.abc import Mapping
from itertools import groupby, islice
from pathlib import PurePosixPath

from wiki_pipeline.query.ask.from_prose import excerpts
from wiki_pipeline.query.ask.reply import Reply
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.reading.windows import windows
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.store.tables.corpus import Chunk, Document
from wiki_pipeline.store.tableset import Tables

#: A suffix, or what joins the words of a name that has none.
_SIGN_OF_A_FILE = re.compile(r"\w\.[A-Za-z]{2}|\w_\w|[A-Za-z]-\d|\d-[A-Za-z]")
_WINDOWS_SHOWN = 4


def answer(question: Question, reply: Reply) -> None:
    """How the document begins, if the question asks nothing else."""
    found = _named(question)
    if not found:
        return
    name, document = found
    rest = question.wording.content(question.text.replace(name, " "))
    if all(token.folded in question.wording.words["contents"] for token in rest):
        reply.say(f"**{literal(document.title)}**")
        every = (
            one for chunk in reply.tables.where(Chunk, doc_id=document.doc_id) for one in windows(reply.tables, chunk)
        )
        for _, beside in groupby(islice(every, _WINDOWS_SHOWN), lambda one: (one.section, one.pieces)):
            first, *others = beside
            whole = first._replace(stop=(others or [first])[-1].stop)
            reply.quote(excerpts.markdown([whole]), reply.cite_span(first.section, *excerpts.span(whole)))


def with_titles(question: Question) -> str:
    """The question as a reader can match it, since windows have their document's title and not its path."""
    found = _named(question)
    return question.text.replace(found[0], found[1].title) if found else question.text


def _named(question: Question) -> tuple[str, Document] | None:
    """The longest name of a file in the question, as typed."""
    if not _SIGN_OF_A_FILE.search(question.text):
        return None
    folded = question.text.lower()
    for name, doc_id in question.tables.memo(_by_name).items():
        if name in folded and (
            typed := re.search(rf"(?<![\w/.-]){re.escape(name)}(?![\w-]|\.\w)", question.text, re.I | re.A)
        ):
            return typed[0], question.tables.get(Document, doc_id)
    return None


def _by_name(tables: Tables) -> Mapping[str, str]:
    """Their ids, longest name first. Of files that share a name, the one nearest the top."""
    found: dict[str, str] = {}
    documents = tables.select(Document, "path", "subject", "doc_id")
    for path, subject, doc_id in sorted(documents, key=lambda row: row[0].count("/")):
        file = PurePosixPath(path.lower())
        for name in (str(file), file.name, file.stem):
            if _SIGN_OF_A_FILE.search(name) and name != subject.lower():
                found.setdefault(name, doc_id)
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))
