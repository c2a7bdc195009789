"""One category for an entity, out of the sources' many wordings."""

import re
from collections import Counter
from collections.abc import Iterable

from wiki_pipeline.link.counts import foremost
from wiki_pipeline.link.names import is_acronym
from wiki_pipeline.vocabulary import Vocabulary

_PLURALS = [(r"(?<=[^aeiou])ies$", "y"), (r"(?<=ss)es$|(?<=x)es$", ""), (r"(?<![sui])(?<!ic)s$", "")]


def normalise(category: str, vocabulary: Vocabulary) -> str:
    """ "Plugins", "a plug-in" and "插件" are all `plugin`."""
    known = vocabulary.load("linking")
    words = [word if is_acronym(word) else word.lower() for word in re.findall(r"[^\s_`*-]+", category)]
    if words[1:] and words[0] in known["articles"]:
        del words[0]
    text = " ".join(words)
    if text.lower() not in known["not_plural"]:
        text = next((re.sub(end, one, text) for end, one in _PLURALS if re.search(end, text)), text)
    return str(known["categories"].get(text.lower(), text))


def main_category(stated: Iterable[str], vocabulary: Vocabulary) -> str | None:
    """The one stated most often, or else first."""
    counts = Counter(filter(None, (normalise(category, vocabulary) for category in stated)))
    return foremost(counts) if counts else None
