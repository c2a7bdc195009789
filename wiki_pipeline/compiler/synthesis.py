"""The stronger model's share of the `relations` asset, and the account of what the build cost."""

from collections.abc import Callable

from msgspec.structs import astuple

from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.llm.ledger import open_ledger
from wiki_pipeline.store.keyed import StepCache
from wiki_pipeline.store.tables.models import ModelUsage, ProposedRelation, RejectedClaim
from wiki_pipeline.store.tables.summaries import FalseAlarm, Summary
from wiki_pipeline.store.tableset import Tables


def synthesize(
    build: Build, tables: Tables, relate: Callable[[Tables], Tables], cache: StepCache | None = None
) -> tuple[Tables, list[str]]:
    """The related tables with false alarms, inferred edges and summaries, and a line for each call that failed."""
    model, wanted = build.models.compile, build.home.settings.models
    rejected = [row for row in tables.rows(RejectedClaim) if row.kind != "summary"]
    tables = relate(tables.with_rows({Summary: [], FalseAlarm: [], ProposedRelation: [], RejectedClaim: rejected}))
    if model is None:
        return tables, []
    from wiki_pipeline.synthesis import disputes, edges, summaries, topics

    alarms, failures = disputes.false_alarms(tables, model)
    proposed, unasked = edges.propose(tables, model) if wanted.infer_relations else ([], [])
    failures += unasked
    if alarms or proposed:
        tables = relate(tables.with_rows({FalseAlarm: alarms, ProposedRelation: proposed}))
    if wanted.summaries:
        writer = summaries.Summariser(model)
        writer.write((cache.tables if cache else tables).rows(topics.Topic))
        tables = tables.with_rows({Summary: writer.summaries, RejectedClaim: rejected + writer.rejected})
        failures += writer.failures
        build.record(Work(claims_rejected=writer.newly_rejected))
    return tables, failures


def usage_rows(build: Build) -> list[ModelUsage]:
    """Earlier builds' rows and the ledger's, which also knows this build and those that stopped short."""
    rows = {(row.build_id, row.model, row.purpose): row for row in build.last.rows(ModelUsage)}
    if build.models.extract or build.models.compile:
        for build_id, account in open_ledger(build.home).read().accounts.items():
            for line in sorted(account.usage, key=lambda line: (line.purpose, line.model)):
                rows[build_id, line.model, line.purpose] = ModelUsage(build_id, *astuple(line))
    return list(rows.values())
