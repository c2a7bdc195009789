"""A store for trying things out."""

from wiki_pipeline.store.files import Store


class ScratchStore(Store):
    """Reads what is stored, and keeps what is written in memory. Tables cannot be written: they need real files."""

    def __init__(self, real: Store) -> None:
        super().__init__(real.folder, real.url, real._options)
        self._written: dict[str, bytes] = {}

    def exists(self, name: str) -> bool:
        return name in self._written or super().exists(name)

    def read(self, name: str) -> bytes | None:
        return self._written[name] if name in self._written else super().read(name)

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        self._written[name] = data
