"""The language of a document, from its prose."""

import re
from collections import Counter

from wiki_pipeline.scripts import CJK, HAN, HANGUL, KANA
from wiki_pipeline.vocabulary import Vocabulary

_NOT_PROSE = re.compile(r"`[^`\n]*+`|\]\([^()\n]*+\)|https?://\S++|<[^<>\n]*+>")
# Chinese borrows the dot and the dash of the kana block.
_SCRIPTS = re.compile(f"[{HAN}]"), re.compile(f"[{KANA}](?<![・ー])"), re.compile(f"[{HANGUL}]")
_WORD = re.compile(rf"[^\W\d_{CJK}]+")
_COMMON_WORDS = {
    language: frozenset(words.split()) for language, words in Vocabulary().load("languages")["common"].items()
}


def language_of(prose: str) -> str:
    """A two-letter code. English stands in when the text gives no sign."""
    prose = _NOT_PROSE.sub(" ", prose)
    words = Counter(_WORD.findall(prose.lower()))
    scores = {language: sum(words[word] for word in common) for language, common in _COMMON_WORDS.items()}
    han, kana, hangul = (len(script.findall(prose)) for script in _SCRIPTS)
    # Chinese technical prose is full of English names, but has few of the small words of English.
    if han + kana + hangul > max(words.total() / 4, 3 * max(scores.values())):
        return "ko" if hangul > han + kana else "ja" if kana > han / 5 else "zh"
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= max(3, 2 * scores["en"], words.total() / 12) else "en"
