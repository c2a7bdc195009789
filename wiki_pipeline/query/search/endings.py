"""Words of languages other than English that differ only in their endings.

The index has English stems alone. Grouping its terms here serves every version, whenever it was built.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache

import Stemmer

from wiki_pipeline.errors import WikiError

_SHORTEST_STEM = 3


class Endings:
    def __init__(
        self, languages: Sequence[str], terms_in: Callable[[Sequence[str]], Iterable[str]], stemmers: Mapping[str, str]
    ) -> None:
        """`terms_in` gives the terms that the reader may read in some of the `languages`."""
        if unknown := set(stemmers.values()).difference(Stemmer.algorithms()):
            raise WikiError(f"vocabulary/search.toml: there is no stemmer “{min(unknown)}”.")
        self._languages, self._terms_in, self._stemmers = languages, terms_in, stemmers
        self._algorithms = sorted({stemmers[code] for code in languages if code in stemmers})
        self._by_stem = cache(self._group)
        self.forms = lru_cache(maxsize=4096)(self._forms)

    def as_held(self, word: str) -> str:
        """A form of the word that the documents have, or else the word itself."""
        forms = self.forms(word)
        return word if word in forms else min(forms, default=word)

    def _forms(self, word: str) -> list[str]:
        of_script = self._of_script(word)
        algorithms = [of_script] if of_script else self._algorithms
        return [form for one in algorithms for form in self._by_stem(one, of_script).get(_stems(one, [word])[0], ())]

    def _group(self, algorithm: str, of_script: str | None) -> dict[str, list[str]]:
        if of_script:
            terms = [term for term in self._terms_in(self._languages) if self._of_script(term) == algorithm]
        else:
            terms = list(self._terms_in([code for code, named in self._stemmers.items() if named == algorithm]))
        groups = defaultdict(list)
        for term, stem in zip(terms, _stems(algorithm, terms), strict=True):
            if len(stem) >= _SHORTEST_STEM:
                groups[stem].append(term)
        return groups

    def _of_script(self, word: str) -> str | None:
        return None if word.isascii() else self._stemmers.get(unicodedata.name(word[0], " ").partition(" ")[0])


def _stems(algorithm: str, terms: list[str]) -> list[str]:
    # The index keeps no accents, and "й" is "и" with one. Most Russian endings that have it end in it.
    restored = [re.sub("(?<=[аеиоуыэюя])и$", "й", term) for term in terms] if algorithm == "russian" else terms
    return Stemmer.Stemmer(algorithm, 0).stemWords(restored)
