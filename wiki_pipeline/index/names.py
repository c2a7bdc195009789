"""What documents and entities are called, and those names as search terms."""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from wiki_pipeline.index.terms import words

#: "Mercury (planet)" and "Portland, Oregon" are mostly called by their first part.
QUALIFIER = r"\s*[(（].*|, .*"


class Written(NamedTuple):
    """Each has one name for each document or entity, but for the aliases, which are in a row."""

    paths: pa.ChunkedArray
    files: pa.ChunkedArray
    stems: pa.ChunkedArray
    titles: pa.ChunkedArray
    short_titles: pa.ChunkedArray
    entities: pa.ChunkedArray
    aliases: pa.ChunkedArray

    @classmethod
    def of(cls, documents: pa.Table, entities: pa.Table) -> "Written":
        files = pc.replace_substring_regex(documents["path"], "(?s)^.*/", "")
        stems = pc.replace_substring_regex(files, r"(?s)([^.]\.*)\.[^.]*$", r"\1")
        titles, aliases = documents["title"], pc.list_flatten(entities["aliases"])
        short_titles = pc.replace_substring_regex(titles, QUALIFIER, "")
        return cls(documents["path"], files, stems, titles, short_titles, entities["name"], aliases)

    def phrases(self, known: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
        """All the names, and the words of each as one text. Only those that an earlier result lacks are worked out."""
        names = pa.chunked_array([chunk for column in self for chunk in column.chunks], pa.string()).combine_chunks()
        none = pa.array([], pa.string())
        phrases = known.get("phrases", none).take(pc.index_in(names, known.get("names", none)))
        new = [" ".join(words(name)) for name in names.filter(phrases.is_null()).to_pylist()]
        return {"names": names, "phrases": pc.replace_with_mask(phrases, phrases.is_null(), pa.array(new, pa.string()))}
