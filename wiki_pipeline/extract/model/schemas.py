"""The prompt and each call's reply schema, made from `kinds.toml`, `extraction.toml` and `relations.toml`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import msgspec
from pydantic import BaseModel, ConfigDict, model_validator

from wiki_pipeline.extract.model.leads import Lead
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.llm.batches import BatchItem
from wiki_pipeline.records import Kind
from wiki_pipeline.vocabulary.kinds import declared

#: A model's fields for one claim, unchecked. This is what is cached, so a better check costs no call.
Entry = dict[str, str]
#: For one sentence. Without a bound, a small model repeats itself until its reply is cut off.
_MOST_ENTRIES = 6


class Extraction(BaseModel):
    # Its keys are the items' numbers. Limits are for the server to enforce: a bad entry fails the check alone.
    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _is_numbered(cls, data: Any) -> Any:
        # A fragment of a broken reply must not pass for one that found nothing.
        if isinstance(data, dict) and data and not any(map(str.isdecimal, data)):
            raise ValueError("expected a list under each item's id")
        return data


@dataclass(frozen=True, kw_only=True)
class Asked(BatchItem):
    lead: Lead


def question(lead: Lead, group: str = "", confidential: bool = False) -> Asked:
    names = sorted({name for pair in lead.choices for name in pair if name}, key=lambda n: (lead.words.find(n), n))
    text = f"{lead.kind}: {lead.words}" + f"\nnames: {' | '.join(names)}" * bool(names)
    return Asked(text, group=group, confidential=confidential, lead=lead)


class Schemas:
    def __init__(self, lexicon: Lexicon) -> None:
        words, self._phrases = lexicon.vocabulary.load("extraction"), lexicon.relations
        self.by_kind = {name: kind for name, kind in declared(lexicon.vocabulary).items() if kind.model}
        self._blanks = {"", *words["check"]["blanks"]}
        self.relations = "".join(f"\n  {name}: {meaning}" for name, meaning in self._phrases.predicates.items())
        lines = [words["prompt"]]
        for name, kind in self.by_kind.items():
            hints = kind.fields | {field: " or ".join(choices) for field, choices in kind.choices.items()}
            fields = (f"{field} ({hints[field]})" if hints.get(field) else field for field in self._fields(name))
            lines.append(f"- {name}: {kind.about}. Fields: {', '.join(fields)}.")
            if name == Kind.RELATION:
                lines[-1] += f" Predicates:{self.relations}"
            elif name == Kind.CATEGORY and words["categories"]:
                lines[-1] += f" Look out for: {', '.join(words['categories'])}."
        self.prompt = "\n".join([*lines, words["example"]])

    def reply(self, questions: Sequence[BatchItem]) -> type[Extraction]:
        """Each item can be answered only with the fields of its kind, and with its own names."""
        lists = {str(number): self._list(cast(Asked, one).lead) for number, one in enumerate(questions, 1)}
        config = ConfigDict(json_schema_extra=lambda schema: schema.update(_object(lists)))
        return type("Extraction", (Extraction,), {"model_config": config})

    def entries(self, reply: Extraction, questions: Sequence[BatchItem]) -> list[list[Entry]]:
        given = reply.model_extra or {}
        lists = (given.get(str(number)) or [] for number in range(1, len(questions) + 1))
        return [[self._entry(one) for one in (found if isinstance(found, list) else [found])] for found in lists]

    def _entry(self, given: object) -> Entry:
        fields = given.items() if isinstance(given, dict) else [("name", given)]
        texts = {name: v.strip() if isinstance(v, str) else msgspec.json.encode(v).decode() for name, v in fields}
        return {name: text for name, text in texts.items() if text.lower() not in self._blanks}

    def _fields(self, kind: str) -> list[str]:
        """A definition is its whole sentence, and a relation is asked for in the order in which it is said."""
        fields = list(self.by_kind[kind].fields)
        return ["name", *([] if kind == Kind.DEFINITION else fields[::-1] if kind == Kind.RELATION else fields)]

    def _list(self, lead: Lead) -> dict[str, Any]:
        kind = self.by_kind[lead.kind]
        choices = dict(kind.choices)
        for field, names in zip(("name", kind.value_field), zip(*lead.choices, strict=True), strict=False):
            choices |= {field: sorted(set(names))} if all(names) else {}
        if lead.kind == Kind.RELATION:
            said = sorted({verb.predicate for verb in self._phrases.verbs(lead.words)})
            choices["predicate"] = said or list(self._phrases.predicates)
        fields: dict[str, Any] = {field: {"type": ["string", "null"]} for field in self._fields(lead.kind)}
        if kind.value_field in fields:
            fields[kind.value_field] = {"type": "string", "minLength": 1}
        fields |= {field: {"type": "string", "enum": values} for field, values in choices.items()}
        most = len(set(map(frozenset, lead.choices))) or _MOST_ENTRIES
        return {"type": "array", "items": _object(fields), "maxItems": most}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
