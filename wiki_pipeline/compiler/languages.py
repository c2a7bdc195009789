"""Telling a user that much of their text is in a language that the configured models do not read."""

from collections import Counter

from wiki_pipeline.settings import Settings
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables

_MUCH = 0.15
_MULTILINGUAL = {
    "embedding": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "reader": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}


def unread_languages(settings: Settings, tables: Tables) -> list[str]:
    changes = [
        f'`{table}.name` to "{_MULTILINGUAL[table]}"'
        for table, model in (("embedding", settings.embedding), ("reader", settings.reader))
        if not (model.is_off or model.is_multilingual)
    ]
    languages = Counter(one for (one,) in (tables.select(Document, "language", kind=["prose"]) if changes else ()))
    others = [language for language, _ in languages.most_common() if language != "en"]
    count = languages.total() - languages["en"]
    if count <= _MUCH * languages.total():
        return []
    return [
        f"{count} of {languages.total()} documents are not in English ({', '.join(others[:5])}), and a configured "
        f"model reads only English. For better search and answers, set {' and '.join(changes)} in wiki.toml."
    ]
