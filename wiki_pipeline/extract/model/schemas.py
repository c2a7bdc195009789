"""The prompt and the strict reply schema, made from `kinds.toml`, `extraction.toml` and `relations.toml`."""

from typing import Annotated, Any

import msgspec
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model, model_validator

from wiki_pipeline.extract.model.findings import Item
from wiki_pipeline.extract.phrases import RelationPhrases
from wiki_pipeline.kinds import Declaration, declared
from wiki_pipeline.records import Kind
from wiki_pipeline.vocabulary import Vocabulary

#: In each list of a reply. Without a bound, a small model repeats itself until its reply is cut off.
MOST_ENTRIES = 30
# Not a `pattern`, in which llama.cpp's "." takes the closing quotation mark too.
_NOT_EMPTY: dict[str, Any] = {"minLength": 1}


def _as_text(value: object) -> object:
    """Servers that do not enforce the schema let anything come, such as a number. The check judges each entry."""
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()


def _without_titles(schema: dict[str, Any]) -> None:
    """The schema goes with every call, and titles would be a third of it."""
    for part in (schema, *schema["properties"].values()):
        for key in ("title", "default"):
            part.pop(key, None)


_Text = Annotated[str | None, BeforeValidator(_as_text)]
_Needed = Annotated[str, BeforeValidator(lambda value: _as_text(value) or "")]


class _Entry(BaseModel):
    model_config = ConfigDict(json_schema_extra=_without_titles)

    @model_validator(mode="before")
    @classmethod
    def _has_fields(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"quote": data}


class _Reply(BaseModel):
    model_config = _Entry.model_config

    @model_validator(mode="before")
    @classmethod
    def _is_an_extraction(cls, data: Any) -> Any:
        # A fragment of a broken reply must not pass for one that found nothing.
        lists = [field.alias for field in cls.model_fields.values()]
        if isinstance(data, dict) and data and not any(isinstance(data.get(name), list) for name in lists):
            raise ValueError(f"expected the lists {', '.join(map(str, lists))}")
        # The prompt asks for null in fields, and models then give it for empty lists too.
        return {name: found for name, found in data.items() if found is not None} if isinstance(data, dict) else data


class Schemas:
    def __init__(self, vocabulary: Vocabulary, phrases: RelationPhrases) -> None:
        words = vocabulary.load("extraction")
        self.by_kind = {name: kind for name, kind in declared(vocabulary).items() if kind.model}
        self._blanks = set(words["check"]["blanks"])
        predicates = list(phrases.predicates)
        self.relations = "".join(f"\n  {name}: {meaning}" for name, meaning in phrases.predicates.items())
        lines = [words["prompt"]]
        lists: dict[str, Any] = {}
        for number, (kind, schema) in enumerate(self.by_kind.items()):
            described = (f"{name} ({about})" if about else name for name, about in schema.fields.items())
            lines.append(f"- {kind}: {schema.about}. Fields: {', '.join(described)}.")
            choices = schema.choices
            if kind == Kind.RELATION:
                choices = {"predicate": predicates}
                lines[-1] += f' "name" is the subject. Predicates:{self.relations}'
            elif kind == Kind.CATEGORY and words["categories"]:
                lines[-1] += f" Look out for: {', '.join(words['categories'])}."
            entries = list[_entry(kind, schema, choices)]  # type: ignore[misc,valid-type]
            lists[f"list_{number}"] = (entries, Field([], alias=kind, json_schema_extra={"maxItems": MOST_ENTRIES}))
        self.prompt = "\n".join(lines)
        self.reply: type[BaseModel] = create_model("Extraction", __base__=_Reply, **lists)

    def items(self, reply: BaseModel) -> list[Item]:
        found = []
        for kind, entries in reply.model_dump(by_alias=True).items():
            for entry in entries:
                given = {name: (text or "").strip() for name, text in entry.items()}
                given = {name: text for name, text in given.items() if text and text.lower() not in self._blanks}
                value = given.pop(self.by_kind[kind].value_field, "")
                found.append(Item(kind, given.pop("quote", ""), given.pop("name", ""), value, given))
        return found


def is_full(reply: BaseModel) -> bool:
    """Whether a list ended at its bound while the model still had new things to say."""
    return any(len(entries) == MOST_ENTRIES and entries[-1] not in entries[:-1] for _, entries in reply)


def _entry(kind: str, schema: Declaration, choices: dict[str, list[str]]) -> type[BaseModel]:
    # Fields go by alias, since a user's may be named like an attribute of pydantic's. The limits are only for
    # the server to enforce: a value that is empty or not among its choices fails the check, and not the whole reply.
    fields: dict[str, Any] = {"quote": (_Needed, Field("", json_schema_extra=_NOT_EMPTY)), "name": (_Text, None)}
    for number, name in enumerate(schema.fields):
        limits: dict[str, Any] | None = _NOT_EMPTY if number == 0 else None
        if name in choices:
            limits = {"enum": choices[name]}
        fields[f"field_{number}"] = (_Needed if limits else _Text, Field("", alias=name, json_schema_extra=limits))
    return create_model(kind.title().replace("_", ""), __base__=_Entry, **fields)
