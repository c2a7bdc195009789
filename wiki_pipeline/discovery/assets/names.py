"""From a table's name, as a query or a person writes it, to the asset that it means."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from wiki_pipeline.parse.warehouse.families import undated
from wiki_pipeline.store.steps import Interim


class TableName(Interim):
    #: Its own name without its dates.
    key: str
    namespace: list[str]
    name: str
    asset_id: str


class Names:
    def __init__(self, known: Mapping[str, list[TableName]] | None = None) -> None:
        """`add` is for those that start with none `known`."""
        self._added: dict[str, list[TableName]] = defaultdict(list)
        self._tables = self._added if known is None else known
        self._resolved: dict[tuple[str, str], list[str]] = {}

    def add(self, table_id: str, asset_id: str) -> None:
        *namespace, name = table_id.casefold().split(".")
        self._added[undated(name)].append(TableName(undated(name), namespace, name, asset_id))
        self._resolved.clear()

    def rows(self) -> Iterator[TableName]:
        return (each for same in self._tables.values() for each in same)

    def one(self, written: str, default: str = "") -> str | None:
        return next(iter(self.find(written, default)), None)

    def every(self, written: str) -> list[str]:
        """All the assets that it may mean."""
        *given, name = written.casefold().split(".")
        tables = self._tables.get(undated(name), ())
        return list(dict.fromkeys(each.asset_id for each in tables if _agree(each.namespace, given)))

    def find(self, written: str, default: str = "") -> list[str]:
        """One asset, several for a wildcard, and none for a name that is unknown or ambiguous.

        `default` is the namespace that the name was written in: `schema`, `catalog.schema` or `catalog.`.
        """
        if (written, default) not in self._resolved:
            self._resolved[written, default] = self._find(written.casefold(), default.casefold())
        return self._resolved[written, default]

    def _find(self, written: str, default: str) -> list[str]:
        *given, name = written.split(".")
        if "*" in name:
            start = name.partition("*")[0]
            begun = (each for each in self.rows() if each.name.startswith(start))
            tables = [each for each in begun if fnmatchcase(each.name, name)]
        else:
            tables = self._tables.get(undated(name), [])
        defaults = default.split(".")
        full = defaults[: max(0, len(defaults) - len(given))] + given
        fitting = [each for each in tables if _agree(each.namespace, full)]
        # A query may name a schema of another catalog than its own, where catalogs are not really kept apart.
        fitting = fitting or [each for each in tables if given and _agree(each.namespace, given)]
        fitting = [each for each in fitting if each.namespace == [part for part in full if part]] or fitting
        if len({tuple(each.namespace) for each in fitting}) > 1:
            return []
        exact = [each for each in fitting if each.name == name]
        return list(dict.fromkeys(each.asset_id for each in exact or fitting))


def _agree(ours: list[str], theirs: list[str]) -> bool:
    """Whether two namespaces are the same as far as both are given."""
    return all(not one or not other or one == other for one, other in zip(ours[::-1], theirs[::-1], strict=False))
