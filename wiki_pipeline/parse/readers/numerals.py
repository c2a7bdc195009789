"""The labels of numbered lists."""

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9}
_ROMAN |= {"v": 5, "iv": 4, "i": 1}
_CHINESE = ("", *"一二三四五六七八九")
_LARGEST = 3999


def numeral(number: int, first: str) -> str:
    """The number in the series that begins with `first`: 1, 01, a, A, i, I, 一 or ①."""
    if not 0 < number <= _LARGEST:
        return str(number)
    if first in ("A", "I"):
        return numeral(number, first.lower()).upper()
    if first == "a":
        return chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    if first == "i":
        letters = ""
        for sign, worth in _ROMAN.items():
            count, number = divmod(number, worth)
            letters += sign * count
        return letters
    if first == "一" and number < 100:
        tens, ones = divmod(number, 10)
        return (_CHINESE[tens] if tens > 1 else "") + ("十" if tens else "") + _CHINESE[ones]
    if first == "①" and number <= 20:
        return chr(ord(first) + number - 1)
    return str(number).zfill(len(first))
