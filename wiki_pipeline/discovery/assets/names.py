"""From a table's name, as a query or a person writes it, to the asset that it means."""

from collections import defaultdict
from fnmatch import fnmatchcase

from wiki_pipeline.parse.warehouse.families import undated


class Names:
    def __init__(self) -> None:
        #: By a table's own name without its dates: the rest of its id, its name, and its asset.
        self._tables: dict[str, list[tuple[list[str], str, str]]] = defaultdict(list)
        self._resolved: dict[tuple[str, str], list[str]] = {}

    def add(self, table_id: str, asset_id: str) -> None:
        *namespace, name = table_id.casefold().split(".")
        self._tables[undated(name)].append((namespace, name, asset_id))
        self._resolved.clear()

    def one(self, written: str, default: str = "") -> str | None:
        return next(iter(self.find(written, default)), None)

    def every(self, written: str) -> list[str]:
        """All the assets that it may mean."""
        *given, name = written.casefold().split(".")
        tables = self._tables.get(undated(name), ())
        return list(dict.fromkeys(asset_id for namespace, _, asset_id in tables if _agree(namespace, given)))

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
            begun = (each for same in self._tables.values() for each in same if each[1].startswith(start))
            tables = [each for each in begun if fnmatchcase(each[1], name)]
        else:
            tables = self._tables.get(undated(name), [])
        defaults = default.split(".")
        full = defaults[: max(0, len(defaults) - len(given))] + given
        fitting = [each for each in tables if _agree(each[0], full)]
        # A query may name a schema of another catalog than its own, where catalogs are not really kept apart.
        fitting = fitting or [each for each in tables if given and _agree(each[0], given)]
        fitting = [each for each in fitting if each[0] == [part for part in full if part]] or fitting
        if len({tuple(namespace) for namespace, _, _ in fitting}) > 1:
            return []
        exact = [each for each in fitting if each[1] == name]
        return list(dict.fromkeys(asset_id for _, _, asset_id in exact or fitting))


def _agree(ours: list[str], theirs: list[str]) -> bool:
    """Whether two namespaces are the same as far as both are given."""
    return all(not one or not other or one == other for one, other in zip(ours[::-1], theirs[::-1], strict=False))
