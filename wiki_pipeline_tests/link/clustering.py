"""Entities from tables that no build made."""

from wiki_pipeline.link import clusters


def cluster(tables, previous, vocabulary, judge=None):
    with clusters.step_cache(None, vocabulary) as cache:
        clusters.feed(cache, tables)
        clusters.link_entities(cache, previous, judge)
        return tables.with_rows({table: cache.tables.rows(table) for table in clusters.MADE})
