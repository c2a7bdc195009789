"""The language of a document, from its prose."""

import re
import unicodedata
from collections import Counter

from wiki_pipeline.text.scripts import CJK, HAN, HANGUL, KANA
from wiki_pipeline.vocabulary import Vocabulary

_NOT_PROSE = re.compile(r"`[^`\n]*+`|\]\([^()\n]*+\)|https?://\S++|<[^<>\n]*+>")
# Chinese borrows the dot and the dash of the kana block.
_SCRIPTS = re.compile(f"[{HAN}]"), re.compile(f"[{KANA}](?<![・ー])"), re.compile(f"[{HANGUL}]")
_WORD = re.compile(rf"[^\W\d_{CJK}]+")
_LANGUAGES = Vocabulary().load("languages")
_COMMON_WORDS = {language: frozenset(words.split()) for language, words in _LANGUAGES["common"].items()}


def language_of(prose: str) -> str:
    """A two-letter code. English stands in when the text gives no sign."""
    prose = _NOT_PROSE.sub(" ", prose)
    words = Counter(_WORD.findall(prose.lower()))
    scores = {language: sum(words[word] for word in common) for language, common in _COMMON_WORDS.items()}
    han, kana, hangul = (len(script.findall(prose)) for script in _SCRIPTS)
    # Chinese technical prose is full of English names, but has few of the small words of English.
    if han + kana + hangul > max(words.total() / 4, 3 * max(scores.values())):
        return "ko" if hangul > han + kana else "ja" if kana > han / 5 else "zh"
    if languages := _LANGUAGES["scripts"].get(_script(words)):
        return str(max(languages, key=lambda language: scores.get(language, 0)))
    best = max(scores, key=scores.__getitem__)
    # Two telling words are enough for a short note, where English has none.
    distinct = sum(word in words for word in _COMMON_WORDS[best] if len(word) > 1)
    is_clear = scores[best] >= max(3 if scores["en"] else 2, 2 * scores["en"], words.total() / 12)
    return best if is_clear and distinct > 1 else "en"


def _script(words: Counter[str]) -> str:
    """As Unicode names it. Technical prose in any script is full of Latin names, so those count for less."""
    letters: Counter[str] = Counter()
    for word, count in words.items():
        script = unicodedata.name(word[0], "").partition(" ")[0]
        letters[script] += count * len(word) * (1 if script == "LATIN" else 2)
    return max(letters, key=letters.__getitem__, default="")
