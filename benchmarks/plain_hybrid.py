"""The baseline for query speed: LanceDB's own hybrid query, set up as its guide shows."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence

import lancedb
import numpy as np
from lancedb.index import FTS

from benchmarks.harness import work_folder

Query = Callable[[str], object]


def query_over(name: str, texts: Sequence[str], embed: Callable[[str], np.ndarray], tokenizer: str = "simple") -> Query:
    """The texts' vectors are random: an exhaustive search takes the same time whatever they hold."""
    vectors = np.random.default_rng(0).standard_normal((len(texts), len(embed("a"))), np.float32)
    rows = [{"text": text, "vector": vector} for text, vector in zip(texts, vectors, strict=True)]
    table = lancedb.connect(work_folder(f"{name}-plain")).create_table("texts", rows, mode="overwrite")
    table.create_index("text", config=FTS(base_tokenizer=tokenizer))
    return lambda text: table.search(query_type="hybrid").vector(embed(text)).text(text).limit(10).to_arrow()


def milliseconds(queries: Sequence[Query], questions: Iterable[str], warm_up: int = 0) -> list[float]:
    """Each query's median time. They take turns on each question, and the first `warm_up` do not count."""
    times: list[list[float]] = [[] for _ in queries]
    for question in questions:
        for query, taken in zip(queries, times, strict=True):
            started = time.perf_counter()
            query(question)
            taken.append(time.perf_counter() - started)
    return [1000 * statistics.median(taken[warm_up:]) for taken in times]
