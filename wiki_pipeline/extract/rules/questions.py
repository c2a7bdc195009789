"""Questions with their answers: a question heading and its body, or "Q:" paragraphs."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.rules.reading import Reading, bare
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

_LABEL = r"[*_]{0,2}@{statements.questions.labels}\s?\d{0,3}[*_]{0,2}[:：.][*_]{0,2}\s*"
_NUMBER = re.compile(r"^\d{1,3}[.、)]\s*")
_MARKS = ("?", "？")


def find(reading: Reading) -> Iterator[Statement]:
    body = reading.body
    if body and (question := _in_heading(reading)):
        yield reading.claim(Kind.QUESTION, question, (body[0].start, body[-1].end), covers=True)
        return
    asked = [(at, question) for at, block in enumerate(body) if (question := _in_block(reading, block))]
    for (at, question), (following, _) in zip(asked, [*asked[1:], (len(body), "")], strict=False):
        start, end = body[at].start, body[following - 1].end
        if following > at + 1 or "\n" in reading.source(body[at]):
            yield reading.claim(Kind.QUESTION, question, (start, end))


def _in_heading(reading: Reading) -> str:
    lexicon = reading.lexicon
    heading = _NUMBER.sub("", reading.title)
    label = lexicon.regex(_LABEL).match(heading)
    question = heading[label.end() :] if label else heading
    is_question = label or question.endswith(_MARKS) or lexicon.opens("statements.questions.openers", question)
    above = (reading.section.title or "", *reading.section.heading_path[:-1])
    if any(lexicon.closes("statements.questions.collections", heading) for heading in above):
        is_question = is_question or lexicon.opens("statements.questions.listed_openers", question)
    return question if is_question and not lexicon.lists("statements.questions.rhetorical", question) else ""


def _in_block(reading: Reading, block: Block) -> str:
    """The question of a folded box, or of a line that is labelled or all bold."""
    if block.kind == "tab":
        return block.label if block.label.endswith(_MARKS) else ""
    if block.kind != "paragraph":
        return ""
    line = block.text.partition("\n")[0]
    if label := reading.lexicon.regex(_LABEL).match(line):
        question = line[label.end() :].strip("*_ ")
        return question if question.endswith(_MARKS) else ""
    return bare(line) if line.startswith("**") and bare(line).endswith(_MARKS) and bare(line) != line else ""
