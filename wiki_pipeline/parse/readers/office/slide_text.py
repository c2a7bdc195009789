"""Rewrites a slide so that its plain runs of text say what it shows."""

from typing import Any

from lxml import etree
from pptx.oxml.ns import qn
from pptx.oxml.xmlchemy import OxmlElement

from wiki_pipeline.markup.raised import lowered, raised
from wiki_pipeline.parse.readers import symbols
from wiki_pipeline.parse.readers.draft import is_address
from wiki_pipeline.parse.readers.equations import OMML, from_omml
from wiki_pipeline.parse.readers.numerals import numeral

_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_EQUATION = "{http://schemas.microsoft.com/office/drawing/2010/main}m"
_FIRST = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def simplify(part: Any, root: Any) -> None:
    # A shape that holds an equation comes as a choice between itself and a picture, and python-pptx sees neither.
    for choices in list(root.iter(f"{_COMPATIBILITY}AlternateContent")):
        if choices.find(f".//{OMML}oMath") is not None:
            etree.strip_elements(choices, f"{_COMPATIBILITY}Fallback")
            for shape in choices.findall(f"{_COMPATIBILITY}Choice[1]/*"):
                choices.addprevious(shape)
            choices.getparent().remove(choices)
    for equation in list(root.iter(_EQUATION)):
        run: Any = OxmlElement("a:r")
        run.append(OxmlElement("a:t"))
        run.text = from_omml(equation)
        equation.getparent().replace(equation, run)
    for run in root.xpath(".//a:r[a:t]"):
        run.find(qn("a:t")).text = as_shown(run)
    for run in root.xpath(".//a:tc//a:r[a:t]"):  # unstructured keeps no links in a table
        if run.text.strip() and not is_address(run.text, target := address(part, run)):
            run.text += f" ({target})"


def address(part: Any, run: Any) -> str:
    """Empty unless the run links to something outside the file."""
    relation = part.rels.get("".join(run.xpath("./a:rPr/a:hlinkClick/@r:id")))
    return str(relation.target_ref) if relation and relation.is_external else ""


def as_shown(run: Any) -> str:
    text: str = run.findtext(qn("a:t"), "")
    if (look := run.find(qn("a:rPr"))) is None:
        return text
    if look.get("strike", "noStrike") != "noStrike":
        return ""
    for font in look.iterchildren(qn("a:latin"), qn("a:sym")):
        text = symbols.as_shown(text, font.get("typeface", ""), private_only=font.tag == qn("a:sym"))
    height = float(look.get("baseline", "0").rstrip("%"))
    return raised(text) if height > 0 else lowered(text) if height else text


def label(number: int, numbering: Any) -> str:
    """What stands before an item, by its `buAutoNum`."""
    scheme = numbering.get("type", "")
    sign = numeral(number, _FIRST.get(scheme[:7], "1"))
    return f"({sign})" if scheme.endswith("ParenBoth") else f"{sign})" if scheme.endswith("ParenR") else f"{sign}."
