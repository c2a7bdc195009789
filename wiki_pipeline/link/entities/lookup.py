"""Finding an entity by what a person calls it."""

from wiki_pipeline.link.names import key
from wiki_pipeline.store.tables.knowledge import Entity, Name, Redirect, Subject
from wiki_pipeline.store.tableset import Tables


def find(tables: Tables, name: str) -> list[Entity]:
    """The entities with this name, alias, spelling variant, id or former id, best first."""
    name = name.strip()
    if rows := tables.where(Name, name_key=key(name)):
        entities = [tables.get(Entity, row.entity_id) for row in rows]
        return sorted(
            entities,
            key=lambda entity: (not entity.defined, entity.name != name, entity.name.lower() != name.lower()),
        )
    if entity := tables.one(Entity, entity_id=name):
        return [entity]
    redirect = tables.one(Redirect, old_id=name)
    return [tables.get(Entity, redirect.entity_id)] if redirect else []


def meant_in(tables: Tables, doc_id: str) -> dict[str, str]:
    """The id of the entity that each name means in a document."""
    return {row.name: row.entity_id for row in tables.where(Subject, doc_id=doc_id)}


def is_ordinary(tables: Tables, name: str) -> bool:
    """Whether the documents mostly use the words of this name in their ordinary sense."""
    return any(row.ordinary and row.name == name for row in tables.where(Name, name_key=key(name)))
