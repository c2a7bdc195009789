"""The characters of the scripts that need rules of their own, as ranges to put between a pattern's brackets."""

HAN = "\u3400-\u9fff\U00020000-\U0002ffff"
KANA = "\u3040-\u30ff"
HANGUL = "\uac00-\ud7af"
CJK = HAN + KANA + HANGUL
#: No space marks where a word ends, so search takes them in pairs. Korean joins particles to its words.
UNSPACED = CJK + "\u0e00-\u0e7f"  # and Thai
#: A line may wrap between any two of these with no space lost: Han, kana, and their punctuation and wide forms.
WRAPS_ANYWHERE = HAN + "\u2e80-\u33ff\uff00-\uffef"
