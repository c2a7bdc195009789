"""The base of every table in `wiki.toml`."""

from typing import Any

from msgspec import Meta, Struct


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of settings."""


def doc(description: str, **constraints: Any) -> Meta:
    """Describes a setting. The reference page is made from these."""
    return Meta(description=description, **constraints)
