"""A question as a model puts it. What it writes is only ever searched for."""

from pydantic import BaseModel

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home.view import View
from wiki_pipeline.llm import Models
from wiki_pipeline.query.ask.from_prose.subjects import Subjects
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import share, terms_of

_MOST_WORDINGS = 2


class Wordings(BaseModel):
    questions: list[str]


def for_a_second_search(view: View, question: Question) -> list[Question]:
    """Those with the question's own names and numbers: any other would find the answer to another question."""
    others = (question.reworded(text) for text in _asked(view, question, "wordings", question.text))
    return [other for other in others if other.text != question.text and _is_about_the_same(question, other)]


def standing_alone(view: View, question: Question, earlier: Question) -> str | None:
    """Made of the two questions' words alone, and with all that the follow-up asks."""
    try:
        texts = _asked(view, question, "follow_up", f"Earlier: {earlier.text}\nNow: {question.text}")
    except (WikiError, OSError):
        return None
    for text in texts:
        is_whole = all(token.occurs_in(terms_of(text)) for token in question.content())
        if is_whole and share(question.wording.content(text), terms_of(f"{earlier.text} {question.text}")) == 1:
            return text
    return None


def _asked(view: View, question: Question, purpose: str, request: str) -> list[str]:
    model = Models(view.home).compile
    assert model
    # Not `ask`: people's questions are endless, and the store's cache of replies has no bound.
    reply = model.call(purpose, question.wording.words["written"][purpose], request, Wordings)
    return list(dict.fromkeys(reply.questions))[:_MOST_WORDINGS]


def _is_about_the_same(question: Question, other: Question) -> bool:
    exact = [*Subjects(question).names, *(token for token in question.tokens if token.text.isdigit())]
    asked, meant = ({name.entities[0].entity_id for name in one.sure_names} for one in (question, other))
    return asked <= meant and all(token.occurs_in(terms_of(other.text)) for token in exact)
