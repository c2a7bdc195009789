"""How soon a reviewer's action is on its page, beside a build with no change, in one run.

python -m benchmarks.review_action [SOURCE] [--no-models]

SOURCE is a folder of documents. The default is 300 generated manuals. `--no-models` turns off vectors and the reader.
"""

import compileall
import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import httpx
from lxml import html

from benchmarks import generated
from benchmarks.harness import NO_READER, NO_VECTORS, build, fresh, print_table, wiki
from wiki_pipeline import Wiki
from wiki_pipeline.store.tables.corpus import Sentence

ROUNDS = 5


def seconds_to_mark(client: httpx.Client, sentence: Sentence) -> float:
    """From sending the form until the sentence's page has come back with the mark."""
    source = html.fromstring(client.get(f"/source/{sentence.doc_id}").text)
    (page,) = source.xpath("//a[.='Read its page']/@href")
    marks = client.get(page).text.count("marked outdated")
    span = {"start": sentence.char_start, "end": sentence.char_end}
    line = html.fromstring(client.get(f"/lines/{sentence.doc_id}", params=span).text).xpath("//input[@name='line']")[0]
    started = time.perf_counter()
    reply = client.post(f"/lines/{sentence.doc_id}/mark", data={"line": line.value, "mark": "outdated", "then": page})
    while "data-busy" in reply.raise_for_status().text:  # as the page's script does
        time.sleep(0.2)
        reply = client.get(reply.url)
    seconds = time.perf_counter() - started
    assert reply.text.count("marked outdated") > marks, reply.url
    return seconds


def rounds(home: Path) -> list[tuple[float, float]]:
    """In turns, so that a slow spell falls on both alike."""
    sentences = [row for row in Wiki(home).view().tables.rows(Sentence) if row.place == "paragraph"]
    command = [sys.executable, "-m", "wiki_pipeline", "serve", "--home", str(home), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"]
            with httpx.Client(base_url=url, follow_redirects=True, timeout=300) as client:
                chosen = random.Random(0).sample(sentences, ROUNDS + 1)
                return [(seconds_to_mark(client, one), wiki(home, "build").seconds) for one in chosen]
        finally:
            server.terminate()


if __name__ == "__main__":
    compileall.compile_dir(Path(__file__).parents[1] / "wiki_pipeline", quiet=1)  # as an installed package is
    given = [argument for argument in sys.argv[1:] if argument != "--no-models"]
    settings = NO_VECTORS + NO_READER if "--no-models" in sys.argv else ""
    folder = Path(given[0]).resolve() if given else generated.write(fresh("review-source"), 300)
    fresh("review")
    (first, _), *later = rounds(build(folder, "review", settings))
    action, no_change = map(statistics.median, zip(*later, strict=True))
    rows = [("the first action after `wiki serve` starts", first), (f"a later action, median of {ROUNDS}", action)]
    print_table(
        ["Work", "Time", "A build with no change", "Ratio", "Target"],
        ([work, f"{seconds:.2f} s", f"{no_change:.2f} s", seconds / no_change, 4] for work, seconds in rows),
    )
