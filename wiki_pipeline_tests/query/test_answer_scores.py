"""`wiki eval` and the gate, on questions whose answers are known."""

import json

import pytest

from wiki_pipeline.errors import WikiError
from wiki_pipeline.query.scoring.answer_scores import Expected, is_right

FILES = {
    "office.md": "# Office\n\nThe office opens at **eight** in the morning.\n",
    "post.md": "# Post\n\nParcels are collected on Tuesdays. "
    + "Stamps are kept in the drawer by the door. " * 12
    + "Fridays too.\n",
    "garden.md": "# Garden\n\nRoses grow by the gate.\n",
}
QUESTIONS = [
    {"question": "When does the office open?", "answers": ["at eight"]},
    {"question": "When are parcels collected?", "answers": ["Fridays"]},
    {"question": "Which flowers are there?", "answers": ["roses"], "kind": "list"},
    {"question": "When does the Zurich office open?", "answers": ["eight"]},
    {"question": "Who is the dentist?", "answers": [], "kind": "absent"},
    {"question": "Where do roses grow?", "kind": "absent"},
]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_only_the_first_words_count_and_markup_does_not():
    late = "word " * 99 + "the [fact](http://example.com) [1]"
    assert is_right(Expected("?", ["The `Fact`"]), "So: **the** [fact](http://example.com)\\. [1]")
    assert not is_right(Expected("?", ["the fact"]), late)
    assert not is_right(Expected("?", ["3 hours"]), "13 hours")
    assert is_right(Expected("?", ["the fact"], "procedure"), late)
    assert not is_right(Expected("?", ["example.com"], "procedure"), late)


def test_each_miss_names_the_stage_that_lost_it(build_wiki, tmp_path):
    project = build_wiki(FILES)
    (tmp_path / "q.jsonl").write_text(lines(QUESTIONS))
    scores = project.json("eval", str(tmp_path / "q.jsonl"))["answers"]
    assert (scores["right"], scores["refused"], scores["absent"]) == (0.25, 0.5, 0.5)
    assert [miss["stage"] for miss in scores["misses"]] == ["reading", "retrieval", "refusal", "refusal"]
    assert (
        "- retrieval: Which flowers are there? (expected: roses)"
        in project.run("eval", str(tmp_path / "q.jsonl")).stdout
    )


def test_the_gate_holds_a_build_that_answers_too_few(build_wiki):
    project = build_wiki(FILES)
    (project.home / "q.jsonl").write_text(lines([QUESTIONS[0], QUESTIONS[4]]))
    project.configure('[gate]\nquestions = "q.jsonl"\n')
    report = project.build({"office.md": "# Office\n\nThe office opens at nine in the morning.\n"})
    assert (report.published, report.exit_status) == (False, 4)
    assert "1 of 2 questions" in report.held[0]
    project.configure('[gate]\nquestions = "q.jsonl"\nmin_right = 0.5\n')
    assert project.build().published
    (project.home / "q.jsonl").write_text(lines([{"question": "When?"}]))
    with pytest.raises(WikiError, match="line 1"):
        project.build({"garden.md": "# Garden\n\nTulips.\n"})
