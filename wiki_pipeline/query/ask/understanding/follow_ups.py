"""A follow-up such as "and who owns it?", made into a question that stands alone."""

import re

from wiki_pipeline.extract.words import any_of
from wiki_pipeline.home.view import View
from wiki_pipeline.query.ask.understanding import rewording
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import is_relation
from wiki_pipeline.vocabulary.kinds import declared

_SUBJECT = "\ufffc"


def standing_alone(view: View, question: Question, earlier: Question, with_model: bool) -> str:
    """The question's own text, if it does not lean on the earlier one."""
    words = question.wording.words["follow_ups"]
    earlier = next(rewording.with_full_names(earlier), earlier)
    opening = re.match(rf"\W*(?:{any_of(words['openings'])}[\s,，]*)+", question.text)
    rest = question.reworded(question.text[opening.end() if opening else 0 :])
    rest = next(rewording.with_full_names(rest), rest)
    is_elliptic = opening or re.search(rf"{any_of(words['endings'])}\W*$", rest.text)
    if is_elliptic and (swapped := _with_another_name(rest, earlier)):
        return swapped
    frame = _at_pronoun(rest) or (is_elliptic and not _names(rest) and _with_ending(rest))
    if not frame:
        return question.text
    if _names(earlier):
        return frame.replace(_SUBJECT, _subject(view, rest, earlier))
    if with_model:
        from wiki_pipeline.query.ask.understanding import other_words  # its libraries take seconds to import

        if text := other_words.standing_alone(view, question, earlier):
            return text
    topic = earlier.content()
    return frame.replace(_SUBJECT, earlier.text[topic[0].start : topic[-1].end]) if topic else question.text


def _names(question: Question) -> list[tuple[int, int]]:
    """The spans of the known names, after those of any identifiers."""
    coded = (one for at, one in enumerate(question.tokens) if one.code_like and at not in question.in_names)
    known = ((question.tokens[name.start].start, question.tokens[name.end - 1].end) for name in question.sure_names)
    return [*((one.start, one.end) for one in coded if "_" in one.text or one.quoted), *known]


def _subject(view: View, question: Question, earlier: Question) -> str:
    """After a question on a parameter, "its type" is the parameter's, and "who owns it" its entity's."""
    names = [earlier.text[start:end] for start, end in _names(earlier)]
    if not earlier.sure_names or len(names) == len(earlier.sure_names):
        return names[0]
    kinds = {name for name, kind in declared(view.home.vocabulary).items() if kind.is_generic}
    entity = names[-len(earlier.sure_names)]
    return entity if any(is_relation(one) or one in kinds for one in question.meanings()) else f"{names[0]} in {entity}"


def _with_another_name(question: Question, earlier: Question) -> str | None:
    """ "What about Vault?" is the earlier question, with Vault in place of its name."""
    new, old = _names(question), _names(earlier)
    if len(new) != 1 or not old:
        return None
    start, end = new[0]
    if any(not start <= token.start < end for token in question.content()):
        return None
    first, last = old[-len(earlier.sure_names)] if question.sure_names else old[0]
    return earlier.text[:first] + question.text[start:end] + earlier.text[last:]


def _at_pronoun(question: Question) -> str | None:
    """With a gap for the first pronoun, unless the question itself has named what that stands for."""
    words, text = question.wording.words["follow_ups"], question.text
    kinds = any_of(question.wording.kinds)
    pronoun = rf"(?P<owner>{any_of(words['possessives'])})|{any_of(words['pointing'])} ?{kinds}"
    pronoun += rf"|{any_of(words['pronouns'])}|{any_of(words['pointing'])}(?=\W*$| {any_of(words['after_pointing'])})"
    empty = [found.span() for found in re.finditer(any_of(words["empty"]), text)]
    for found in re.finditer(pronoun, text):
        if found[0] != "IT" and not any(start <= found.start() < end for start, end in empty):
            has_own = any(end <= found.start() for _, end in _names(question))
            is_second_clause = re.search(rf"[.?!,;。？，]|{any_of(words['joining'])}", text[: found.start()])
            if is_second_clause and (has_own or question.wording.content(text[: is_second_clause.start()])):
                return None
            return text[: found.start()] + _SUBJECT + "'s" * bool(found["owner"]) + text[found.end() :]
    return None


def _with_ending(question: Question) -> str:
    """ "The owner?" as "the owner for X?"."""
    text = question.text.rstrip("?？.。 ")
    return question.wording.words["follow_ups"]["frames"][question.language].format(rest=text, subject=_SUBJECT)
