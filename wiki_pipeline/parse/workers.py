from collections.abc import Iterable, Iterator

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.formats import read
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits


def read_many(files: Iterable[tuple[bytes, str]], limits: Limits) -> Iterator[ParsedDocument | Unreadable]:
    for data, suffix in files:
        try:
            yield read(data, suffix, limits)
        except Unreadable as error:
            yield error
