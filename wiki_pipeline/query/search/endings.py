"""Words of languages other than English that differ only in their endings.

The index has English stems alone. Grouping its terms here serves every version, whenever it was built.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np
import Stemmer
from numpy.typing import NDArray

from wiki_pipeline.errors import WikiError
from wiki_pipeline.index.snapshot import Rows, Snapshot

_SHORTEST_STEM = 3


class Endings:
    def __init__(
        self, snapshot: Snapshot, rows: Rows, languages: NDArray[np.object_], stemmers: Mapping[str, str]
    ) -> None:
        """`rows` are those that the reader may read, each in one of `languages`."""
        if unknown := set(stemmers.values()).difference(Stemmer.algorithms()):
            raise WikiError(f"vocabulary/search.toml: there is no stemmer “{min(unknown)}”.")
        self._terms, self._stemmers = snapshot.terms, stemmers
        self._algorithms = sorted({stemmers[code] for code in set(languages) if code in stemmers})
        self._groups: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.forms = lru_cache(maxsize=4096)(self._forms)

        def held(among: Rows) -> list[int]:
            return np.flatnonzero(snapshot.frequency(among)).tolist()

        for algorithm in self._algorithms:
            codes = [code for code, named in stemmers.items() if named == algorithm]
            self._add(algorithm, held(rows[np.isin(languages, codes)]))
        by_script = defaultdict(list)
        for number in held(rows):
            if of_script := self._of_script(self._terms[number]):
                by_script[of_script].append(number)
        for algorithm, numbers in by_script.items():
            self._add(algorithm, numbers)

    def as_held(self, word: str) -> str:
        """A form of the word that the documents have, or else the word itself."""
        forms = [self._terms[number] for number in self.forms(word)]
        return word if word in forms else min(forms, default=word)

    def _forms(self, word: str) -> list[int]:
        return [number for key in self._keys(word) for number in self._groups.get(key, ())]

    def _keys(self, word: str) -> Iterator[tuple[str, str]]:
        of_script = self._of_script(word)
        for algorithm in [of_script] if of_script else self._algorithms:
            yield algorithm, _stems(algorithm, [word])[0]

    def _add(self, algorithm: str, numbers: list[int]) -> None:
        for number, stem in zip(numbers, _stems(algorithm, [self._terms[n] for n in numbers]), strict=True):
            if len(stem) >= _SHORTEST_STEM:
                self._groups[algorithm, stem].append(number)

    def _of_script(self, word: str) -> str | None:
        return None if word.isascii() else self._stemmers.get(unicodedata.name(word[0], " ").partition(" ")[0])


def _stems(algorithm: str, terms: list[str]) -> list[str]:
    # The index keeps no accents, and "й" is "и" with one. Most Russian endings that have it end in it.
    restored = [re.sub("(?<=[аеиоуыэюя])и$", "й", term) for term in terms] if algorithm == "russian" else terms
    return Stemmer.Stemmer(algorithm, 0).stemWords(restored)
