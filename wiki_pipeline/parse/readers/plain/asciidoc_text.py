"""AsciiDoc below its blocks: comments, attributes and conditions, and the marks within a line."""

import re
from collections import deque
from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.markup.raised import lowered, raised
from wiki_pipeline.parse.readers.draft import image, link

Attributes = dict[str, str]

_BUILT_IN = {"nbsp": " ", "sp": " ", "empty": "", "zwsp": "", "plus": "+", "vbar": r"\|", "amp": "&", "cpp": "C++"}
_BUILT_IN |= {"pp": "++", "deg": "°", "lt": "<", "gt": ">", "startsb": "[", "endsb": "]"}
_LONGEST_VALUE = 2000  # attributes can be made of each other, and double with each line
_ENTRY = re.compile(r":(!?)(\w[\w-]*+)(!?):(?:[ \t]+(.*))?")
_CONDITION = re.compile(r"(ifn?def|ifeval|endif)::([^\[]*+)\[(.*)\]")
_VERBATIM = re.compile(r"-{4,}|\.{4,}|/{4,}")
_OPENS_BLOCK = re.compile(r"|\[.*\]|//.*|:.*|\w+::.*\]")
_COMPOUND = re.compile(r"([=*_+])\1{3,}|--|\|={3,}")
_LABEL = r"\[(?P<label>(?:[^\[\]]++|\[[^\[\]]*+\])*+)\]"
_MACROS = "link|xref|video|audio|image|mailto|footnote|pass|kbd|btn|menu|stem|latexmath|asciimath|anchor|icon"
_INLINE = re.compile(
    "|".join(
        [
            r"\\(?P<escaped>[*_`#^~+{\[]|<<|https?:)",
            r"""(?P<quote>["'])`(?P<quoted>[^`\n]{1,500}+)`(?P=quote)|``(?P<cited>[^`'\n]{1,500}+)''""",
            r"(?P<ticks>``?)(?P<code>[^`]++)(?P=ticks)",
            r"(?P<pluses>\+{2,3}|(?<![\w+])\+(?=\S))(?P<literal>[^+\n]++)(?<=\S)(?P=pluses)(?![\w+])",
            rf"(?:(?:\b|(?=footnote:))(?P<macro>{_MACROS})::?|(?=https?://))"
            rf"(?P<target>[^\s\[\]]{{0,2000}}+){_LABEL}",
            r"(?P<address>https?://[^\s\[\]<>]++)",
            r"<<(?P<anchor>[^<>,]++)(?:,(?P<words>[^<>]*+))?>>",
            r"\[\[[^\[\]]++\]\]| \+$",
            r"(?:\[(?P<role>[\w. #-]{1,60}+)\])?(?:(?P<double>\*\*|__|##)(?P<within>.{1,500}?)(?P=double)"
            r"|(?<![\w*])(?P<single>[*_#])(?P<around>\S(?:[\s\S]{0,500}?\S)??)(?P=single)(?!\w))",
            r"\^(?P<raised>[^\s^]{1,60}+)\^|~(?P<lowered>[^\s~]{1,60}+)~",
        ]
    ),
    re.M,
)


def lines_shown(text: str, attributes: Attributes, included: list[str]) -> Iterator[str]:
    """Without comments and what conditions rule out, and with attributes filled in. Collects those, and includes."""
    conditions: list[bool] = []
    verbatim, open_blocks = "", set[str]()
    lines, before = deque(map(str.rstrip, text.split("\n"))), ""
    while lines:
        line = lines.popleft()
        may_be_heading = lines and not (verbatim or open_blocks) and _OPENS_BLOCK.fullmatch(before)
        if may_be_heading and (level := _underlined(line, lines[0])):
            line, before = f"{'=' * level} {line}", ""
            lines.popleft()
        else:
            before = line
            open_blocks ^= {line} if not verbatim and _COMPOUND.fullmatch(line) else set()
        if not verbatim.startswith("/") and (condition := _CONDITION.fullmatch(line)):
            kind, names, line = condition.groups()
            are_set = [name in attributes for name in re.split("[,+]", names)]
            holds = kind == "ifeval" or (all(are_set) if "+" in names else any(are_set)) == (kind == "ifdef")
            if kind == "endif":
                del conditions[-1:]
            elif kind == "ifeval" or not line:
                conditions.append(holds)
            if kind in ("endif", "ifeval") or not (line and holds):
                continue
        if not all(conditions):
            continue
        if line.startswith("include::") and not verbatim.startswith("/"):
            included.append(_filled(line, attributes).removeprefix("include::").partition("[")[0])
        elif verbatim or _VERBATIM.fullmatch(line):
            if not (verbatim or line).startswith("/"):
                yield line
            verbatim = "" if line == verbatim else verbatim or line
        elif entry := _ENTRY.fullmatch(line):
            attributes[entry[2].lower()] = _filled(entry[4] or "", attributes)[:_LONGEST_VALUE]
            if entry[1] or entry[3]:
                del attributes[entry[2].lower()]
        elif not line.startswith("//"):
            folder = attributes.get("imagesdir", "").rstrip("/")
            line = _filled(line, attributes)
            yield re.sub(r"\bimage::?(?![:/\s]|\w+:)", lambda macro: f"{macro[0]}{folder}/", line) if folder else line  # noqa: B023


def _underlined(line: str, below: str) -> int:
    """The level of a heading in the older style, whose underline is about as long as its words."""
    is_title = re.match(r"[^\s.\[/:=+|]", line) and re.search(r"\w", line) and not line.endswith("::")
    fits = len(below) > 1 and len(set(below)) == 1 and abs(len(line) - len(below)) < 2
    return "=-~^+".find(below[0]) + 1 if is_title and fits else 0


def _filled(line: str, attributes: Attributes) -> str:
    return re.sub(r"(?<!\\)\{([\w-]++)\}", lambda name: attributes.get(name[1], _BUILT_IN.get(name[1], name[0])), line)


def inline(text: str) -> str:
    parts, end = [], 0
    for found in _INLINE.finditer(text):
        parts += [markup.escape(text[end : found.start()]), _written(found)]
        end = found.end()
    return "".join(parts) + markup.escape(text[end:])


def _written(found: re.Match[str]) -> str:
    if code := found["code"]:
        return markup.code_span(" ".join(re.sub(r"^(\++)(.+)\1$", r"\2", code).split()))
    if quoted := found["quoted"] or found["cited"]:
        return f"“{inline(quoted)}”"
    if found["label"] is not None:
        return _macro(found["macro"], found["target"], found["label"])
    if anchor := found["anchor"]:
        words = inline((found["words"] or anchor.replace("_", " ")).strip())
        return link(words, anchor) if ".adoc" in anchor else words
    if styled := found["within"] or found["around"]:
        return "" if "line-through" in (found["role"] or "") else inline(styled)
    plain = found["escaped"] or found["literal"] or raised(found["raised"] or "") or lowered(found["lowered"] or "")
    return found["address"] or markup.escape(plain)


def _macro(name: str | None, target: str, label: str) -> str:
    if name == "image":
        return image(re.sub(r"^alt=|^\w+=.*", "", label.partition(",")[0]).strip('"'), target)
    if name in ("anchor", "icon"):
        return ""
    if name == "footnote":
        return f" ({inline(label)})" if label else ""
    if name in ("pass", "kbd", "btn", "menu", "stem", "latexmath", "asciimath"):
        return markup.escape(" > ".join(filter(None, [target * (name == "menu"), label])))
    if name in ("video", "audio"):
        return markup.escape(f"({name}: {target})")
    words = inline(re.sub(r"\^$|, *\w+=.*", "", label).strip('"')) or markup.escape(target)
    is_anchor = name == "xref" and ".adoc" not in target
    return words if is_anchor else link(words, f"mailto:{target}" if name == "mailto" else target)
