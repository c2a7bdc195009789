"""Equations on one line, such as A=1-d/(h+1): Office's OMML, and the MathML of web pages."""

import re
from itertools import pairwise
from typing import Any

from wiki_pipeline.markup.raised import lowered, raised

OMML = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_OPEN_SCRIPT = re.compile(r"[_^][^\W_]{1,20}$")


def from_omml(element: Any) -> str:
    def part(name: str) -> str:
        return "".join(map(from_omml, element.iterchildren(OMML + name)))

    def option(name: str, default: str) -> str:
        found = element.find(f"{element.tag}Pr/{OMML}{name}")
        return default if found is None else str(found.get(f"{OMML}val", default))

    match str(element.tag).rpartition("}")[2]:
        case "t":
            return element.text or ""
        case "f" if option("type", "bar") == "noBar":
            return f"{part('num')}; {part('den')}"
        case "f":
            return _fraction(part("num"), part("den"), element)
        case "sSup" | "sSub" | "sSubSup":
            return _scripts(_grouped(part("e")), part("sub"), part("sup"))
        case "sPre":
            return _scripts("", part("sub"), part("sup")) + part("e")
        case "limLow":
            return _scripts(part("e"), part("lim"), "") + " "
        case "limUpp":
            return _scripts(part("e"), "", part("lim")) + " "
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary":
            return f"{_scripts(option('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "func":
            argument = part("e")
            return part("fName").strip() + (argument if argument.startswith("(") else f"({argument})")
        case "d":
            inside = option("sepChr", "|").join(map(from_omml, element.iterchildren(f"{OMML}e")))
            return option("begChr", "(") + inside + option("endChr", ")")
        case "acc":
            return _grouped(part("e")) + option("chr", "\u0302")
        case "bar":
            return _grouped(part("e")) + "\u0305"
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(filter(None, map(from_omml, element)))
        case "mr":
            return ", ".join(map(from_omml, element))
    return "".join(map(from_omml, element))


def from_mathml(element: Any) -> str:
    name = str(element.tag).rpartition(":")[2]
    if name.startswith("annotation") or name == "mphantom":
        return ""
    parts = [from_mathml(child) for child in element]
    match name, parts:
        case "mfrac", [above, below]:
            return _fraction(above, below, element)
        case "msup" | "mover", [base, above]:
            return _scripts(_grouped(base), "", above)
        case "msub" | "munder", [base, below]:
            return _scripts(_grouped(base), below, "")
        case "msubsup" | "munderover", [base, below, above]:
            return _scripts(_grouped(base), below, above)
        case "mtext" | "mspace", _:
            return f" {(element.text or '').strip()} ".replace("  ", " ")
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "msqrt", _:
            return _root("".join(parts), "")
        case "mfenced", _:
            return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
        case "mtable" | "mtr", _:
            return ("; " if name == "mtable" else ", ").join(parts)
    # A letter that follows an index or an exponent is no part of it.
    spaced = (
        f" {part}" if part[:1].isalnum() and _OPEN_SCRIPT.search(last) else part
        for last, part in pairwise(["", *parts])
    )
    return (element.text or "").strip().replace("\u2061", " ") + "".join(spaced)


def _grouped(term: str) -> str:
    is_whole = re.fullmatch(r"[\d.,]*|[^\W\d]\w*|.|\([^()]*\)|\[[^][]*\]", term)
    return term if is_whole else f"({term})"


def _fraction(above: str, below: str, element: Any) -> str:
    """In brackets where a factor touches it, since 1/2x and 31/2 would say something else."""
    before, after = (
        "" if neighbour is None else "".join(neighbour.itertext()).strip()
        for neighbour in (element.getprevious(), element.getnext())
    )
    fraction = f"{_grouped(above)}/{_grouped(below)}"
    return f"({fraction})" if re.search(r"[\w/÷]", before[-1:]) or re.search(r"[\w(]", after[:1]) else fraction


def _scripts(base: str, below: str, above: str) -> str:
    below = lowered(below) if below.isdecimal() or not below else f"_{_grouped(below)}"
    above = raised(above) if re.fullmatch(r"[-−]?\d*", above) else f"^{_grouped(above)}"
    return base + below + above


def _root(base: str, degree: str) -> str:
    return f"({base})^(1/{_grouped(degree)})" if degree else f"√({base})"
