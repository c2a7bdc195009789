import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from wiki_pipeline.llm import BudgetExhausted
from wiki_pipeline_tests.fake_model import Reply


class Colour(BaseModel):
    colour: str


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.cluster)])
def budget(request, tmp_path_factory):
    """The start of a `[budget]` table, for each kind of ledger."""
    if request.param == "sqlite":
        yield "[budget]\n"
        return
    socket = tmp_path_factory.mktemp("redis") / "socket"
    command = [shutil.which("redis-server"), "--port", "0", "--unixsocket", socket, "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as redis:
        while not socket.exists() and redis.poll() is None:
            time.sleep(0.02)
        yield f'[budget]\nledger = "unix://{socket}"\n'
        redis.terminate()


def ask_from_each(runs, count):
    """Runs that share nothing but the ledger ask at the same time. Gives each run's error, if any."""

    def run(number):
        model = runs[number].extract
        model.map(lambda item: model.ask("test", "Name a colour.", f"{number} {item}", Colour), range(count))

    with ThreadPoolExecutor(len(runs)) as pool:
        return [future.exception() for future in [pool.submit(run, number) for number in range(len(runs))]]


def test_the_cap_holds_over_runs_even_if_every_reply_is_as_long_as_allowed(server, models, budget):
    def longest(request):
        usage = {"prompt_tokens": request.characters // 4, "completion_tokens": request.body["max_tokens"]}
        return Reply({"colour": "red"}, usage=usage, delay=0.05)

    server.answer = longest
    runs = [models(more=f"{budget}max_tokens = 5000", max_output_tokens=500) for _ in range(2)]
    assert [type(error) for error in ask_from_each(runs, 20)] == [BudgetExhausted] * 2
    assert 4000 < server.tokens <= 5000
    (usage,) = runs[0].usage()
    assert (usage.calls, usage.input_tokens + usage.output_tokens) == (len(server.requests), server.tokens)


def test_a_cap_that_no_request_fits_under_says_to_raise_it(server, models):
    (error,) = ask_from_each([models(more="[budget]\nmax_tokens = 100")], 1)
    assert "until the cap is raised" in str(error)
    assert server.requests == []


def test_concurrency_holds_over_runs(server, models, budget):
    server.answer = lambda request: Reply({"colour": "red"}, delay=0.1)
    assert ask_from_each([models(f"build-{n}", budget, concurrency=2) for n in range(3)], 3) == [None] * 3
    assert server.most_at_once <= 2
    assert len(server.requests) == 9


def test_the_rate_limit_holds_over_runs(server, models, budget, monkeypatch):
    monkeypatch.setattr("wiki_pipeline.llm.meter.RATE_WINDOW_SECONDS", 0.5)
    started = time.time()
    ask_from_each([models(f"build-{n}", budget, requests_per_minute=2) for n in range(3)], 2)
    assert server.requests[5].time >= started + 1


@pytest.mark.slow
def test_a_killed_process_frees_its_place_and_its_finished_calls_stay_paid(server, models, tmp_path):
    second_arrived, killed = threading.Event(), threading.Event()

    def hang_on_the_second(request):
        if len(server.requests) == 2:
            second_arrived.set()
            killed.wait(60)
        return {"colour": "red"}

    server.answer = hang_on_the_second
    model = models(concurrency=1).extract
    code = (
        "import sys, pydantic; from wiki_pipeline.home import Home; from wiki_pipeline.llm import Models\n"
        "model = Models(Home(sys.argv[1]), 'build-0').extract\n"
        "for text in 'ab': model.ask('test', '', text, pydantic.create_model('Colour', colour=str))"
    )
    with subprocess.Popen([sys.executable, "-c", code, tmp_path]) as process:
        assert second_arrived.wait(60)
        process.kill()
    killed.set()
    assert [model.ask("test", "", text, Colour).colour for text in "ab"] == ["red", "red"]
    assert [request.user for request in server.requests] == ["a", "b", "b"]
