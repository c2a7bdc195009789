"""Names to offer when nothing is found."""

from wiki_pipeline.query.ask.from_claims import parameter_names
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import KIND
from wiki_pipeline.query.suggest import resembling

_WORDS_TRIED, _OFFERED = 8, 3


def near_names(question: Question) -> tuple[str, ...]:
    """Entities and parameters whose names the question may have misspelt."""
    left = set(question.unexplained(question.in_names))
    guesses = []
    for at in sorted(left)[:_WORDS_TRIED]:
        joined = at + 1 in left or question.means(at + 1, KIND)
        guesses += [question.span(at, at + 2)] if joined else []
        guesses += [question.tokens[at].text] if question.is_name_like(at) else []
    names = (found.name for guess in guesses for found in resembling(question.tables, guess))
    return tuple(dict.fromkeys([*parameter_names.resembling(question), *names]))[:_OFFERED]
