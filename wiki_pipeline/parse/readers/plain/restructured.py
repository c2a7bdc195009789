"""reStructuredText. docutils writes it as HTML, which is then read as any page is."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from docutils import nodes
from docutils.core import publish_doctree, publish_from_doctree
from docutils.parsers.rst import Directive, directives, roles

from wiki_pipeline.parse.readers.html import web
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode
from wiki_pipeline.vocabulary import Vocabulary

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "syntax_highlight": "none",
    "strip_comments": True,
    "embed_stylesheet": False,
    "stylesheet_path": [],
    "image_loading": "link",
    "doctitle_xform": False,
    "initial_header_level": 1,
    "math_output": "LaTeX",
    "line_length_limit": 10**7,
    "output_encoding": "unicode",
    "traceback": True,
}
_SPHINX = Vocabulary().load("sphinx")
_DIRECTIVE = re.compile(r"\.\. +([\w:.+-]+?) ?::")
_ROLE = re.compile(r":([\w+.-]+(?::[\w+.-]+)?):`")
_OPTION = re.compile(r":([\w-]+):(?: +(.*)|$)")
_BULLET_LINE = re.compile(r"\n[-*+] +")
_KEPT_FIELDS = ("visibility", "principals", "status", "tags", "author", "authors", "date", "language")


def read(data: bytes, limits: Limits) -> ParsedDocument:
    source = decode(data)
    for name in {name.lower() for name in _DIRECTIVE.findall(source)} - set(_SPHINX["standard_directives"]):
        directives.register_directive(name, _Sphinx)
    for name in {name.lower() for name in _ROLE.findall(source)} - set(_SPHINX["standard_roles"]):
        roles.register_local_role(name, _role)
    tree = publish_doctree(source, settings_overrides=_SETTINGS | {"docinfo_xform": False})
    fields = dict(_take_fields(tree))
    for picture in tree.findall(nodes.image):  # the writer would open a picture to scale or embed it
        picture.attributes.pop("scale", None)
        picture.attributes.pop("loading", None)
    for classifier in list(tree.findall(nodes.classifier)):  # `name : type`
        term = classifier.parent[0]
        if term.next_node(nodes.literal) is None:
            term[:] = [nodes.literal("", term.astext())]
        term += nodes.Text(f" ({classifier.astext()})")
        classifier.parent.remove(classifier)
    for quote in list(tree.findall(nodes.block_quote)):  # a list that was indented too far
        if all(isinstance(part, nodes.bullet_list | nodes.enumerated_list) for part in quote.children):
            quote.parent.replace(quote, quote.children)
    for item in list(tree.findall(nodes.list_item)):
        _nest_lists(item)
    for message in list(tree.findall(nodes.system_message)):  # keep the text that could not be parsed
        message.parent.replace(message, [part for part in message if isinstance(part, nodes.literal_block)])
    markdown = web.markdown_of(publish_from_doctree(tree, writer="html5", settings_overrides=_SETTINGS))
    matter = f"---\n{yaml.safe_dump(fields, allow_unicode=True)}---\n\n" if fields else ""
    return from_markdown(f"{matter}{markdown}\n")


def _take_fields(tree: nodes.document) -> Iterator[tuple[str, Any]]:
    """The fields above or right under the title are the document's front matter."""
    for field_list in list(tree.findall(nodes.field_list))[:2]:
        holder = field_list.parent
        is_top = holder is tree or holder is next(tree.findall(nodes.section), None)
        if not is_top or any(isinstance(part, nodes.paragraph) for part in holder[: holder.index(field_list)]):
            continue
        for field in list(field_list.children):
            name, value = (part.astext().strip() for part in field.children)
            if name.lower() in _KEPT_FIELDS:
                field_list.remove(field)
                is_list = name.lower() in ("principals", "tags")
                yield name.lower(), [word.strip() for word in re.split(r"[,\n]+", value)] if is_list else value


def _nest_lists(item: nodes.list_item) -> None:
    """Authors leave out the empty line above a nested list, and docutils then runs it into the paragraph."""
    if not item.children or not isinstance(paragraph := item[0], nodes.paragraph):
        return
    parts: list[list[nodes.Node]] = [[]]
    for child in paragraph.children:
        if isinstance(child, nodes.Text):
            first, *others = _BULLET_LINE.split(child)
            parts[-1].append(nodes.Text(first))
            parts += [[nodes.Text(other)] for other in others]
        else:
            parts[-1].append(child)
    if len(parts) > 1:
        paragraph[:] = parts[0]
        nested = (nodes.list_item("", nodes.paragraph("", "", *part)) for part in parts[1:])
        item.insert(1, nodes.bullet_list("", *nested))


def _role(name: str, raw: str, text: str, *context: Any, **options: Any) -> tuple[list[nodes.Node], list[Any]]:
    """A cross-reference shows its own words where it has any, and else its target."""
    text = text.replace("\0", "")
    titled = re.fullmatch(r"(.+?)\s*<([^<>]+)>", text, re.S)
    words = titled[1] if titled else text.rpartition(".")[2] if text.startswith("~") else text.lstrip("!")
    if name == "doc":
        return [nodes.reference(raw, words, refuri=f"{titled[2] if titled else text}.rst")], []
    if name.lower() in ("strike", "strikethrough", "del", "line-through"):  # reST has none, so authors make one
        return [], []
    is_prose = titled or name in _SPHINX["prose_roles"]
    return [nodes.inline(raw, words) if is_prose else nodes.literal(raw, words)], []


class _Sphinx(Directive):
    """Any directive that docutils lacks. It is given the whole block, and finds the options itself."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower().rpartition(":")[2]
        argument, options, body = self._parts()
        if name in _SPHINX["unseen"]:
            return []
        if name in _SPHINX["code"]:
            code = "\n".join(body).strip("\n")
            return [nodes.literal_block(code, code, classes=["code", argument.partition(" ")[0] or "none"])]
        content = nodes.container()
        if name in _SPHINX["versions"]:
            version, _, remark = argument.partition(" ")
            lead = f"{_SPHINX['versions'][name]} {version}. {remark}".strip()
            content += nodes.paragraph(lead, "", *self.state.inline_text(lead, self.lineno)[0])
        self.state.nested_parse(body, self.content_offset, content)
        if name in _SPHINX["boxes"]:
            content["classes"] = ["admonition", _SPHINX["boxes"][name]]
        if name in _SPHINX["boxes"] or name in _SPHINX["versions"]:
            if argument and name not in _SPHINX["versions"]:
                content.insert(0, nodes.paragraph(argument, "", *self.state.inline_text(argument, self.lineno)[0]))
            return [content]
        if not argument or name in _SPHINX["transparent"]:
            return list(content.children)
        if name in _SPHINX["tabs"]:
            return [nodes.paragraph(argument, argument), *content.children]
        for key in ("type", "default"):
            if options.get(key):
                line = f"{key.capitalize()}: {options[key]}"
                content += nodes.paragraph(line, "", *self.state.inline_text(line, self.lineno)[0])
        term = nodes.term("", "", nodes.literal(argument, argument))
        return [
            nodes.definition_list("", nodes.definition_list_item("", term, nodes.definition("", *content.children)))
        ]

    def _parts(self) -> tuple[str, dict[str, str], Any]:
        body, options = self.content, {}
        argument = self.block_text.partition("\n")[0].partition("::")[2].strip()
        if argument:
            body = body[1:]
        while body and (option := _OPTION.match(body[0].strip())):
            options[option[1]], body = option[2] or "", body[1:]
        return argument, options, body
