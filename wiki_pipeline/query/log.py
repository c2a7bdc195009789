"""Answering a person's question and keeping a record of it."""

from datetime import UTC, datetime

from wiki_pipeline.home import query_log
from wiki_pipeline.home.view import View
from wiki_pipeline.query.ask import Answer, ask

_LONGEST_QUESTION = 500


def logged_ask(view: View, question: str) -> Answer:
    answer = ask(view, question)
    if answer.question.strip():
        entry = query_log.Entry(
            asked_at=datetime.now(UTC),
            question=answer.question[:_LONGEST_QUESTION],
            route=answer.route,
            found=answer.answer is not None,
            entities=tuple(entity.name for entity in answer.entities),
            version=answer.version,
            nearest=tuple(near.path for near in answer.nearest) if answer.answer is None else (),
        )
        query_log.append(view.home, entry)
    return answer
