"""The gate as an asset check, and the jobs that publish or drop the candidate that it holds."""

from collections.abc import Callable
from typing import Any

import dagster as dg

from wiki_pipeline.access import open_view
from wiki_pipeline.compiler import driver, gate
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.defs import metadata
from wiki_pipeline.home import Home
from wiki_pipeline.store import versions

GATE = dg.AssetCheckKey(dg.AssetKey("indexes"), "gate")
_LISTED, _WIDTH = 50, 200


# Blocking, although nothing follows it: that is what makes its run fail.
@dg.asset_check(asset=GATE.asset_key, name=GATE.name, blocking=True)
def gate_check(build: dg.ResourceParam[Build]) -> dg.AssetCheckResult:
    """The gate lets the build be published. If not, run the job `promote_candidate` or `drop_candidate`."""
    state = versions.state(build.store)
    if not state.held:
        return dg.AssetCheckResult(passed=True)
    held = f"The gate holds this build: {'; '.join(state.held)}."
    return dg.AssetCheckResult(passed=False, description=held, metadata=_compared(build.home) if state.version else {})


def _compared(home: Home) -> dict[str, Any]:
    from wiki_pipeline.query.versions.upgrade import compare

    upgrade = compare(open_view(home), open_view(home, versions.CANDIDATE), gate.cases(home))
    shown: dict[str, Any] = {f"claims_{name}": len(changes) for name, changes in upgrade.claims.items()}
    shown |= {name: f"{old:.3f} → {new:.3f}" for name, old, new in upgrade.scores()}
    questions = [("right", one) for one in upgrade.mended] + [("wrong", one) for one in upgrade.broken]
    if questions:
        shown["questions"] = metadata.preview(("now", "question"), questions, _LISTED, _WIDTH)
    for name, changes in upgrade.claims.items():
        if rows := [(change.path, change.before, change.after) for change in changes]:
            shown[name] = metadata.preview(("document", "before", "after"), rows, _LISTED, _WIDTH)
    return shown


def note_release(instance: dg.DagsterInstance, home: Home) -> None:
    """A candidate can be promoted or dropped outside any run, and the check must not go on failing."""
    last, state = instance.get_latest_asset_check_evaluation_record(GATE), versions.state(home.store)
    if last and last.status.name == "FAILED" and not state.held:
        told = f"{'The candidate was dropped. ' * state.dropped}Version {state.version} is current."
        instance.report_runless_asset_event(dg.AssetCheckEvaluation(GATE.asset_key, GATE.name, True, description=told))


def candidate_jobs(home: Home) -> list[dg.JobDefinition]:
    def job(name: str, description: str, act: Callable[[Home], object]) -> dg.JobDefinition:
        @dg.op(name=name, description=description)
        def step(context: dg.OpExecutionContext) -> None:
            act(Home(home.path))
            note_release(context.instance, home)

        @dg.job(name=f"{name}_candidate", description=description, executor_def=dg.in_process_executor)
        def whole() -> None:
            step()

        return whole

    return [
        job("promote", "Publishes the build that the gate holds.", lambda at: driver.republish(at, versions.CANDIDATE)),
        job("drop", "Gives up the build that the gate holds.", driver.drop_candidate),
    ]
