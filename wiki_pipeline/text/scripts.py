"""The characters of the scripts that need rules of their own, as ranges to put between a pattern's brackets."""

import string

HAN = "\u3400-\u9fff\U00020000-\U0002ffff"
KANA = "\u3040-\u30ff"
HANGUL = "\uac00-\ud7af"
#: Hebrew, Arabic, Syriac and Thaana, with the joined shapes that fonts name.
RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
CJK = HAN + KANA + HANGUL
#: No space marks where a word ends, so search takes them in pairs. Korean joins particles to its words.
UNSPACED = CJK + "\u0e00-\u0e7f"  # and Thai
#: A line may wrap between any two of these with no space lost: Han, kana, and their punctuation and wide forms.
WRAPS_ANYWHERE = HAN + "\u2e80-\u33ff\uff00-\uffef"

# A Chinese character carries about as much as this many Latin letters.
_LETTERS_PER_CHARACTER = 4
_END_OF_LATIN = "\u0250"
#: For `str.translate`. Unlike `str.lower`, it never changes a text's length.
ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def is_mostly_latin(text: str) -> bool:
    if text.isascii():
        return True
    letters = [character for character in text[:400] if character.isalpha()]
    foreign = sum(character >= _END_OF_LATIN for character in letters)
    return foreign * _LETTERS_PER_CHARACTER <= (len(letters) - foreign) / 2
