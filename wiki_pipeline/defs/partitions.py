"""One partition for each document."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple
from unittest.mock import patch

import dagster as dg

from wiki_pipeline.compiler.plan import Plan, partition_key

NAME = "documents"
documents = dg.DynamicPartitionsDefinition(name=NAME)

_KEYS_IN_ONE_STATEMENT = 5_000


class Batch(NamedTuple):
    """The partitions of one run."""

    keys: Sequence[str]
    parses: bool

    @property
    def tags(self) -> dict[str, str]:
        return {
            "dagster/asset_partition_range_start": self.keys[0],
            "dagster/asset_partition_range_end": self.keys[-1],
        }

    @property
    def assets(self) -> list[dg.AssetKey]:
        return [dg.AssetKey(name) for name in ("parsed_docs", "extractions")[0 if self.parses else 1 :]]


def register(instance: dg.DagsterInstance, plan: Plan) -> None:
    """Gives each listed file a partition, and takes away every other."""
    listed, present = list(map(partition_key, plan.listing.files)), set(instance.get_dynamic_partitions(NAME))
    _replace(instance, present.difference(listed), [key for key in listed if key not in present])


def line_up(instance: dg.DagsterInstance, plan: Plan) -> None:
    """Gives the due files partitions that stand side by side.

    A run covers a range of keys in the order in which they were added. So the due keys are deleted and
    added again, which keeps their history, and fifty scattered edits take one run.
    """
    due, present = list(map(partition_key, plan.to_extract)), list(instance.get_dynamic_partitions(NAME))
    if not _is_range(present, due):
        _replace(instance, set(due).intersection(present), due)


def _replace(instance: dg.DagsterInstance, old: set[str], new: list[str]) -> None:
    for key in old:
        instance.delete_dynamic_partition(NAME, key)
    for keys in _in_pieces(new, _KEYS_IN_ONE_STATEMENT):
        instance.add_dynamic_partitions(NAME, keys)


def listing(instance: dg.DagsterInstance, keys: Sequence[str]) -> AbstractContextManager[object]:
    """Meanwhile the instance lists just these.

    Dagster reads and searches the whole list for each step, and again for each partition's metadata, which would make
    a first build quadratic.
    """
    present = set(keys)
    return patch.multiple(
        instance,
        get_dynamic_partitions=lambda partitions_def_name: list(keys),
        has_dynamic_partition=lambda partitions_def_name, partition_key: partition_key in present,
    )


def batches(plan: Plan, size: int) -> list[Batch]:
    due = [partition_key(file) for file in plan.to_extract]
    parts = (due[: len(plan.to_parse)], True), (due[len(plan.to_parse) :], False)
    return [Batch(piece, parses) for keys, parses in parts for piece in _in_pieces(keys, size)]


def _is_range(present: list[str], keys: list[str]) -> bool:
    start = present.index(keys[0]) if keys and keys[0] in present else 0
    return present[start : start + len(keys)] == keys


def _in_pieces(keys: list[str], size: int) -> Iterator[list[str]]:
    return (keys[start : start + size] for start in range(0, len(keys), size))
