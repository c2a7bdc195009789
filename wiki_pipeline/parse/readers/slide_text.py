"""Rewrites a slide so that its plain runs of text say what it shows."""

from typing import Any

from lxml import etree
from pptx.oxml.ns import qn
from pptx.oxml.xmlchemy import OxmlElement

from wiki_pipeline.markup.raised import lowered, raised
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
    for look in root.xpath(".//a:r[a:t]/a:rPr"):
        run, height = look.getparent(), float(look.get("baseline", "0").rstrip("%"))
        if look.get("strike", "noStrike") != "noStrike":
            run.text = ""
        elif height:
            run.text = raised(run.text) if height > 0 else lowered(run.text)
    for anchor in root.xpath(".//a:tc//a:r[a:t]/a:rPr/a:hlinkClick"):  # unstructured keeps no links in a table
        run, relation = anchor.getparent().getparent(), part.rels.get(anchor.get(qn("r:id")))
        if relation and relation.is_external and run.text.strip() not in relation.target_ref:
            run.text += f" ({relation.target_ref})"


def label(number: int, numbering: Any) -> str:
    """What stands before an item, by its `buAutoNum`."""
    scheme = numbering.get("type", "")
    sign = numeral(number, _FIRST.get(scheme[:7], "1"))
    return f"({sign})" if scheme.endswith("ParenBoth") else f"{sign})" if scheme.endswith("ParenR") else f"{sign}."
