"""The log of questions."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from wiki_pipeline.home import Home, query_log

RELAY = {"relay.md": "# relay\n\n`relay` is a service that forwards mail.\n"}


def entry(question, *entities):
    return query_log.Entry(datetime.now(UTC), question, "entity", True, entities, 1)


def test_unanswered_questions_are_listed_at_once_and_leave_when_answered(build_wiki):
    project = build_wiki(RELAY)
    wiki, query = project.wiki(), "SELECT question, times_asked FROM unanswered_questions"
    assert wiki.sql(query) == []
    for question in ["what is  spooler", "What is relay?", "Where's O'Brien?", "What is spooler?"]:
        wiki.ask(question)
    assert [tuple(row.values()) for row in wiki.sql(query)] == [
        ("What is spooler?", 2),
        ("Where's O'Brien?", 1),
    ]
    project.build({"spooler.md": "# spooler\n\n`spooler` is a service that queues mail.\n"})
    wiki.ask("What is spooler?")
    assert project.column(query) == ["Where's O'Brien?"]


def test_a_log_that_cannot_be_written_costs_no_answer(build_wiki):
    project = build_wiki(RELAY)
    (project.home / "queries").write_text("a file is in the way")
    assert "forwards mail" in project.wiki().ask("What is relay?").answer
    assert project.column("SELECT count(*) FROM queries") == [0]


def test_concurrent_writers_lose_nothing(tmp_path):
    home, questions = Home(tmp_path), [f"question {number}" for number in range(400)]
    with ThreadPoolExecutor(8) as pool:
        pool.map(lambda question: query_log.append(home, entry(question)), questions)
    assert sorted(found.question for found in query_log.entries(home)) == sorted(questions)


def test_the_log_is_bounded_and_keeps_the_latest(tmp_path):
    home, long = Home(tmp_path), "x" * (query_log.FILE_BYTES // 2)
    for number in range(16):
        query_log.append(home, entry(f"{number} {long}"))
    assert [int(found.question.split()[0]) for found in query_log.entries(home)] == list(range(6, 16))


def test_much_asked_entities_are_core_whatever_else_the_log_holds(tmp_path):
    home = Home(tmp_path)
    for names in [("b", "a"), ("b", "a"), ("b", "a"), ("b", "c")]:
        query_log.append(home, entry("?", *names))
    with next((tmp_path / "queries").iterdir()).open("ab") as file:
        file.write(b'{"asked_at": "2026-\xe9')
    assert query_log.core_entities(home) == ["b", "a"]
