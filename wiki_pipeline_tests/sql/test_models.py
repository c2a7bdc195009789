import duckdb
import pytest

from wiki_pipeline import WikiError

TABLE = "| Name | Type | Default |\n|---|---|---|\n| timeout | integer | {} |\n"
FILES = {
    "shop.md": "# shop\n\nThe shop is a service that sells. The shop calls the ledger.\n",
    "ledger.md": "# ledger\n\nThe ledger is a service that records. The ledger depends on the vault.\n\n"
    + TABLE.format(30)
    + "\n## Restart\n\nFollow these steps:\n\n1. Stop the writer.\n2. Start the writer.\n",
    "old/ledger.md": "# ledger\n\n" + TABLE.format(45),
}
PROMISED = {
    "documents": "doc_id path title language text author modified_at",
    "sections": "section_id doc_id parent_id heading_path char_start char_end",
    "chunks": "chunk_id section_id doc_id modality char_start char_end",
    "entities": "entity_id name category aliases",
    "mentions": "chunk_id entity_id",
    "claims": "claim_id entity_id kind value doc_id char_start char_end quote extractor confidence",
    "config_params": "claim_id entity_id name type default_value",
    "steps": "claim_id entity_id procedure number action",
    "relations": "claim_id subject_id predicate object_id inferred",
    "pages": "entity_id language path",
    "qa_pairs": "question answer claim_ids",
}


@pytest.fixture
def project(build_wiki):
    return build_wiki(FILES)


def add_model(project, path, text):
    file = project.home / "dbt_like_sql" / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def test_the_database_has_the_promised_tables_and_the_marts_hold_the_right_rows(project):
    with duckdb.connect(project.home / "wiki.duckdb", read_only=True) as connection:

        def rows(query):
            return connection.sql(query).fetchall()

        for table, names in PROMISED.items():
            assert rows(f"SELECT {', '.join(names.split())} FROM {table}")
        assert rows("SELECT entity, dependency, hops FROM dependencies") == [
            ("ledger", "vault", 1),
            ("shop", "ledger", 1),
            ("shop", "vault", 2),
        ]
        assert rows("SELECT parameter, default_value, path FROM conflicting_defaults") == [
            ("timeout", "30", "ledger.md"),
            ("timeout", "45", "old/ledger.md"),
        ]
        assert rows("SELECT name, referred_to FROM undefined_entities") == [("vault", 1)]
        assert rows("SELECT typed_claims, passages FROM coverage_by_source WHERE path = 'old/ledger.md'") == [(1, 0)]
        assert rows("SELECT number, action FROM steps") == [(1, "Stop the writer."), (2, "Start the writer.")]


def test_a_view_works_in_the_database_and_stores_no_rows(project):
    add_model(project, "marts/slow.sql", "{{ config(materialized='view') }}\nFROM {{ ref('config_params') }}")
    assert project.build().published
    with duckdb.connect(project.home / "wiki.duckdb", read_only=True) as connection:
        views = connection.sql("SELECT view_name FROM duckdb_views() WHERE NOT internal ORDER BY 1").fetchall()
        assert [name for (name,) in views if not name.startswith("health_")] == ["dependencies", "slow"]
        assert connection.sql("SELECT count(*) FROM slow").fetchall() == [(2,)]
    add_model(project, "marts/slow.sql", "{{ config(materialized='view') }}\nFROM store.claims")
    with pytest.raises(WikiError, match="is a view, so it cannot read"):
        project.build()


@pytest.mark.parametrize(("path", "text"), [("checks/never.sql", "SELECT 1"), ("marts/never.sql", "SELECT nothing")])
def test_a_build_that_fails_leaves_no_half_written_database(project, path, text):
    add_model(project, path, text)
    with pytest.raises(WikiError, match="never"):
        project.build()
    assert [path.name for path in project.home.glob("*.duckdb*")] == ["wiki.duckdb"]


def test_a_users_models_run_in_dependency_order(project):
    add_model(project, "marts/a_count.sql", "SELECT count(*) AS n FROM {{ ref('z_slow') }};")
    add_model(project, "marts/z_slow.sql", "SELECT * FROM {{ ref('config_params') }} WHERE default_value > '40'")
    assert project.build().published
    with duckdb.connect(project.home / "wiki.duckdb", read_only=True) as connection:
        assert connection.sql("FROM a_count").fetchall() == [(1,)]


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        ("marts/wrong.sql", "SELECT nothing FROM {{ ref('entities') }}", r"wrong\.sql failed"),
        ("marts/on_a_row.sql", "SELECT name::INT FROM {{ ref('entities') }}", r"on_a_row\.sql failed"),
        ("staging/config_params.sql", "SELECT 1 AS one", r"conflicting_defaults\.sql failed"),
        ("marts/circle.sql", "SELECT * FROM {{ ref('circle') }}", "in a circle"),
        (
            "checks/no_vault.sql",
            "SELECT name FROM {{ ref('entities') }} WHERE name = 'vault'",
            "no_vault found 1",
        ),
    ],
)
def test_a_broken_model_or_a_failed_check_publishes_nothing(project, path, text, message):
    add_model(project, path, text)
    with pytest.raises(WikiError, match=message):
        project.build()
    assert project.wiki().view().version == 1


def test_sql_only_reads_and_keeps_columns_of_one_name(project):
    assert project.json("sql", "SELECT 1 AS a, 2.5 AS a, DATE '2020-01-02' AS d") == [
        {"a": 1, "a_1": 2.5, "d": "2020-01-02"}
    ]
    with pytest.raises(WikiError, match="one query that reads"):
        project.wiki().sql("DROP VIEW claims")


def test_a_broken_model_spoils_only_its_own_queries_and_a_check_replaces_no_table(project):
    add_model(project, "marts/wrong.sql", "SELECT nothing FROM {{ ref('entities') }}")
    add_model(project, "checks/steps.sql", "SELECT * FROM {{ ref('steps') }} WHERE number < 1")
    assert project.column("SELECT number FROM steps") == [1, 2]
