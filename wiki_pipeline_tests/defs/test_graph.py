"""What a data engineer sees in the UI."""

import dagster as dg
import pytest

from wiki_pipeline.compiler import corpus, draft
from wiki_pipeline.defs import lineage
from wiki_pipeline.defs.location import definitions
from wiki_pipeline.home import Home
from wiki_pipeline.sql.models import load_models
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline_tests.wikis import Project

STAGES = {
    "parsed_docs": [],
    "extractions": ["parsed_docs"],
    "entity_clusters": ["extractions"],
    "discovery": ["entity_clusters"],
    "relations": ["discovery", "entity_clusters"],
    "summaries": ["relations"],
    "wiki_pages": ["relations", "summaries"],
    "indexes": ["wiki_pages"],
}
TILL = "# till\n\ntill is a service.\n\n| Name | Default |\n|---|---|\n| timeout | 30 |\n"


def nodes_of(loaded):
    return {node.key.to_user_string(): node for node in loaded.resolve_asset_graph().asset_nodes}


def parents(node):
    return sorted(key.to_user_string() for key in node.parent_keys)


def write_model(home, text):
    (home / "dbt_like_sql").mkdir()
    (home / "dbt_like_sql" / "my names.sql").write_text(text)


def test_the_asset_graph_holds_the_stages_then_every_table_then_every_sql_model(tmp_path):
    loaded = definitions(Home(tmp_path))
    dg.Definitions.validate_loadable(loaded)
    nodes, graph = nodes_of(loaded), loaded.resolve_asset_graph()
    models = {f"sql/{model.name}" for model in load_models() if model.layer != "checks"}
    assert nodes.keys() == {*STAGES, *models, *(f"store/{name}" for name in all_tables())}
    expected = STAGES | {
        "store/claims": ["entity_clusters"],
        "store/assets": ["discovery"],
        "store/pages": ["wiki_pages"],
        "sql/claims": ["store/claims", "store/documents"],
        "sql/config_params": ["sql/claims"],
        "sql/dependencies": ["store/entities", "store/relations"],
    }
    assert {name: parents(nodes[name]) for name in expected} == expected
    assert [name for name, node in nodes.items() if not node.parent_keys] == ["parsed_docs"]
    assert {name for name, node in nodes.items() if node.is_partitioned} == {"parsed_docs", "extractions"}
    assert {name for name, node in nodes.items() if node.automation_condition} == models
    assert {name for name, node in nodes.items() if node.code_version} == {*STAGES, *models}
    assert all(node.description and node.metadata["dagster/column_schema"].columns for node in nodes.values())
    blocking = {key.name for key in graph.asset_check_keys if graph.get_check_spec(key).blocking}
    assert blocking == {"exact_spans", "unique_keys", "links", "gate"}
    assert loaded.resources.keys() == {"home", "settings", "store", "build", "models"}


def test_each_table_hangs_below_the_step_that_first_writes_it(build_wiki, monkeypatch):
    first = {}
    for step, function in (("entity_clusters", corpus.cluster_entities), ("relations", corpus.relate_entities)):

        def noting(build, step=step, run=function):
            run(build)
            for table in draft.load(build, after=step)[0].tables:
                first.setdefault(table, step)

        monkeypatch.setattr(corpus, function.__name__, noting)
    build_wiki({"till.md": TILL})
    steps = {"discovery": "relations", "summaries": "relations"}
    assert {table: steps.get(lineage.maker(table), lineage.maker(table)) for table in first} == first


def test_a_model_of_the_home_joins_the_graph(tmp_path):
    write_model(tmp_path, "SELECT value, name FROM {{ ref('claims') }} JOIN store.entities USING (entity_id)")
    (node,) = (node for name, node in nodes_of(definitions(Home(tmp_path))).items() if name.startswith("sql/my_names"))
    assert parents(node) == ["sql/claims", "store/entities"]
    assert [column.name for column in node.metadata["dagster/column_schema"].columns] == ["value", "name"]


@pytest.mark.parametrize("text", ["SELECT nothing FROM nowhere", "{{ config(materialized='view') }} FROM store.claims"])
def test_a_broken_model_of_the_home_does_not_keep_the_ui_from_loading(tmp_path, text):
    write_model(tmp_path, text)
    assert nodes_of(definitions(Home(tmp_path))).keys() > {*STAGES, "sql/claims"}


@pytest.mark.filterwarnings("ignore::dagster.BetaWarning")
def test_a_new_version_or_a_rollback_materializes_the_models_of_the_tables_that_it_changed(tmp_path):
    project, instance = Project(tmp_path, {"till.md": TILL}), dg.DagsterInstance.ephemeral()
    loaded, cursors = definitions(Home(project.home)), {}

    def daemon():
        """The rows of each model that one round of it materializes."""
        context = dg.build_sensor_context(instance=instance, cursor=cursors.get("tables"))
        tick = loaded.resolve_sensor_def("published_tables")(context)
        for event in tick.asset_events:
            instance.report_runless_asset_event(event)
        due = dg.evaluate_automation_conditions(loaded, instance, cursor=cursors.get("conditions"))
        cursors.update(tables=tick.cursor, conditions=due.cursor)
        if not (keys := [key for key in loaded.resolve_all_asset_keys() if due.get_num_requested(key)]):
            return {}
        run = loaded.resolve_implicit_global_asset_job_def().execute_in_process(instance=instance, asset_selection=keys)
        made = (event.materialization for event in run.get_asset_materialization_events())
        return {one.asset_key.path[-1]: one.metadata["dagster/row_count"].value for one in made}

    project.build(defer_copies=True)
    assert daemon().items() > {("config_params", 1), ("skipped", 0)}
    assert daemon() == {}
    project.build({"till.md": TILL + "| retries | 2 |\n"}, defer_copies=True)
    assert daemon()["config_params"] == 2
    project.wiki().rollback(1)
    assert daemon()["config_params"] == 1
