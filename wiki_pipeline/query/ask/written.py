"""An answer that a model writes from passages. A sentence stays only if its passage bears it out."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from wiki_pipeline.errors import WikiError
from wiki_pipeline.link.names import key
from wiki_pipeline.llm import Model, Models, tokens
from wiki_pipeline.query.ask.question import Question
from wiki_pipeline.query.ask.reply import Reply
from wiki_pipeline.query.ask.wording import Wording, share, terms_of
from wiki_pipeline.query.reading.windows import Window
from wiki_pipeline.render.escaping import literal
from wiki_pipeline.view import View

_MOST_SENTENCES = 6
_SHORTEST_QUOTE = 8
#: Of a sentence in its passage's language, the share of words that must come from the passage.
_GROUNDED = 0.5
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_IGNORED = r"[\s`*_|\\]"


class Sentence(BaseModel):
    text: str
    passage: int
    quote: str


class WrittenAnswer(BaseModel):
    sentences: list[Sentence]


def answer(view: View, question: Question, reply: Reply, passages: Sequence[Window]) -> None:
    """Leaves the reply empty, with a notice, when the model fails or writes nothing that holds."""
    model = Models(view.home).compile
    assert isinstance(model, Model)

    def is_confidential(passage: Window) -> bool:
        return passage.document.visibility == "confidential"

    if not model.may_read(is_confidential(passages[0])):
        return  # an answer written without the best passage would be worse than that passage
    prompt = question.wording.words["written"]["prompt"]
    shown: list[Window] = []
    for passage in passages:
        fits = tokens.likely(prompt + _request(question, [*shown, passage])) <= model.max_input_tokens
        if fits and model.may_read(is_confidential(passage)):
            shown.append(passage)
    if not shown:
        return
    try:
        # Not `ask`: people's questions are endless, and the store's cache of replies has no bound.
        request = _request(question, shown)
        written = model.call("answer", prompt, request, WrittenAnswer, any(map(is_confidential, shown)))
    except (WikiError, OSError) as error:
        # The reason may name the operator's endpoint, which is not for other readers.
        reason = str(error) if view.principals is None else type(error).__name__
        reply.notice = reply.phrase("model_failed", reason=reason.rstrip("."))
        return
    sentences = []
    for sentence in written.sentences[:_MOST_SENTENCES]:
        if 1 <= sentence.passage <= len(shown):
            passage = shown[sentence.passage - 1]
            span = _located(sentence.quote, passage.source)
            if span and _is_borne_out(sentence.text, passage, span, question.wording):
                start, end = (passage.span[0] + offset for offset in span)
                sentences.append(f"{_as_text(sentence.text)} {reply.cite_span(passage.section.section_id, start, end)}")
    if sentences:
        reply.written_by = model.name
        reply.say(" ".join(sentences), f"*{reply.phrase('written', model=literal(model.name))}*")
    else:
        reply.notice = reply.phrase("model_unsupported")


def _request(question: Question, passages: Sequence[Window]) -> str:
    numbered = (
        f'<passage number="{number}">\n{passage.context}\n{passage.source}\n</passage>'
        for number, passage in enumerate(passages, 1)
    )
    return "\n".join([*numbered, f"Question: {question.text}"])


def _located(quote: str, text: str) -> tuple[int, int] | None:
    """Where the quote is, allowing for white space and emphasis."""
    wanted = re.sub(_IGNORED, "", quote)
    kept = [at for at, character in enumerate(text) if not re.match(_IGNORED, character)]
    start = "".join(text[at] for at in kept).find(wanted)
    return (kept[start], kept[start + len(wanted) - 1] + 1) if start >= 0 and len(wanted) >= _SHORTEST_QUOTE else None


def _is_borne_out(text: str, passage: Window, span: tuple[int, int], wording: Wording) -> bool:
    """Its numbers are in the quote, its names in the passage, and it denies only what the quote denies."""
    quote, headings = passage.source[span[0] : span[1]], passage.context
    if not set(_NUMBER.findall(text)) <= set(_NUMBER.findall(f"{quote} {headings}")):
        return False
    said = wording.content(text)
    source = key(f"{headings} {passage.source}")
    names = [token for token in said if token.code_like or (token.start and token.text[0].isupper())]
    if not said or any(key(name.text) not in source for name in names):
        return False
    if wording.denies(text) != wording.denies(quote):
        return False
    is_translated = any(token.han for token in said) != any(token.han for token in wording.content(quote))
    return is_translated or share(said, terms_of(f"{headings} {passage.source}")) >= _GROUNDED


def _as_text(sentence: str) -> str:
    """No links, images or marks of the model's own."""
    return literal(re.sub(r"`|\[\d+\]", "", sentence))
