import gzip
import json
from pathlib import Path

import pytest

from wiki_pipeline import markup, parse
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.extract.warehouse import extract
from wiki_pipeline.parse.warehouse import layout
from wiki_pipeline.records import SectionText
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.vocabulary import Vocabulary

# Made by `dbt build && dbt docs generate` with dbt-duckdb, less macros and paths.
DBT = Path(__file__).parent / "dbt"
EXPORT = "table_schema,table_name,column_name,data_type,column_comment\nshop,orders,total,int,Größe in €\n"


def read(content, suffix):
    """The document, or None if it was read as ordinary prose."""
    document = parse.read(content.encode() if isinstance(content, str) else content, suffix, Limits())
    return None if document.kind == "prose" else document


def claims(document):
    found = []
    for each in document.sections:
        text = document.text[each.char_start : each.char_end]
        section = SectionText(text, each.heading_path, document.title, document.language, document.kind)
        for statement in extract(section, Vocabulary()):
            found.append((statement, text[statement.char_start : statement.char_end]))
    return found


def values(document, kind, subject=None):
    return [each.value for each, _ in claims(document) if each.kind == kind and subject in (None, each.subject)]


def columns(document):
    return {each.subject: layout.read_columns(quote) for each, quote in claims(document) if each.kind == "columns"}


def export_of(tables):
    rows = [f"s,{name},{column},int" for name, own in tables.items() for column in own.split()]
    return "\n".join(["table_schema,table_name,column_name,data_type", *rows])


@pytest.mark.parametrize(
    ("data", "suffix"),
    [
        (gzip.compress(EXPORT.encode()), ".csv.gz"),
        (EXPORT.encode("utf-16"), ".csv"),
        (EXPORT.replace("\n", "\r\n").encode("utf-8-sig"), ".csv"),
        (EXPORT.replace(",", ";").encode(), ".csv"),
        (EXPORT.encode("cp1252"), ".csv"),
        (f"sep=;\n{EXPORT.replace(',', ';')}".encode(), ".csv"),
        (f"Columns, as of May\n,,,,\n{EXPORT.replace(',', ', ')}".encode(), ".csv"),
        (EXPORT.replace(",", "\t").encode(), ".tsv"),
        (EXPORT.replace("table_", "TABLE_").replace("column_name", '"Column Name"').encode(), ".csv"),
        (
            '[{"TABLE_SCHEMA": "shop", "TABLE_NAME": "orders", "COLUMN_NAME": "total", "DATA_TYPE": "int",'
            ' "COMMENT": "Größe in €"}]',
            ".json",
        ),
    ],
)
def test_an_export_reads_the_same_however_it_was_saved(data, suffix):
    assert read(data, suffix) == read(EXPORT, ".csv")
    assert columns(read(data, suffix)) == {"shop.orders": [("total", "int", "Größe in €")]}


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        ("name,default\ntimeout,3\n", ".csv"),
        ("name,type,note\ntable_name,column_name,data_type\na,b,c\n", ".csv"),
        ('{"name": "app", "version": "1"}', ".json"),
        ('{"query": "red shoes", "clicks": 3}\n', ".jsonl"),
        ('{"question": "Which table?", "gold": [["a.b"]]}\n', ".jsonl"),
        ("GRANT ALL ON x TO y;", ".sql"),
        ("# Plugin\n\n## Aliases\n\nx\n\n## Schema\n\ny\n\n## Metrics\n\nz\n\n## Use\n\nw", ".md"),
    ],
)
def test_other_files_are_left_to_other_readers(content, suffix):
    assert read(content, suffix) is None


def test_a_file_that_was_cut_short_names_the_cause():
    with pytest.raises(Unreadable, match="gzip"):
        read(gzip.compress(EXPORT.encode())[:-9], ".csv.gz")
    with pytest.raises(Unreadable, match="cut short"):
        read((DBT / "manifest.json").read_bytes()[:900], ".json")


@pytest.mark.parametrize(
    "text", ["a | b \\", "<script>x</script> [a](b) `c` *d* _e_", "- Kind: `x`", "```", "12. # no"]
)
def test_a_comment_stays_text(text):
    header = "table_name,column_name,data_type,column_comment,table_comment"
    document = read(f'{header}\nt,"{text}",int,"{text}","{text}"\n', ".csv")
    assert columns(document) == {"t": [(text, "int", text)]}
    assert [markup.plain(each) for each in values(document, "definition")] == [text]
    assert [block.kind for block in markup.blocks(document.text)] == ["heading", "paragraph", "list", "table"]


def test_shards_are_one_family_but_versions_and_strangers_are_not():
    tables = {"ev_20240102": "a b", "ev_20240101": "a", "m_v1": "a", "m_v2": "a", "t1": "a", "t2": "z"}
    document = read(export_of(tables), ".csv")
    assert values(document, "name") == ["s.ev_20240101", "s.m_v1", "s.m_v2", "s.t1", "s.t2"]
    assert values(document, "shards") == ["ev_20240101, ev_20240102"]
    assert [column.name for column in columns(document)["s.ev_20240101"]] == ["a", "b"]


def test_a_wide_table_is_cut_by_rows_under_its_header():
    document = read(export_of({"wide": " ".join(f"c{n}" for n in range(250))}), ".csv")
    pieces = [chunk for chunk in document.sections[0].chunks if chunk.modality == "table"]
    whole = "\n".join(document.text[piece.char_start : piece.char_end] for piece in pieces)
    assert len(layout.read_columns(whole)) == 250
    assert [piece.header is None for piece in pieces] == [True, False, False]


@pytest.mark.parametrize(("indent", "gap"), [(None, "\r\n\r\n"), (None, ",\n"), (2, "\n")])
def test_past_queries_read_the_same_however_they_were_saved(indent, gap):
    records = [{"Question": f"Any {name}?", "SQL": f"select a from {name}"} for name in ("orders", "refunds")]
    document = read(gap.join(json.dumps(record, indent=indent) for record in records), ".jsonl")
    assert (values(document, "scenario"), document.notices) == (["Any orders?", "Any refunds?"], ())


def test_half_of_an_emoji_does_not_keep_a_document_from_being_stored():
    document = read(json.dumps({"question": "Sales \ud83d", "sql": "select a from t"}), ".jsonl")
    assert values(document, "scenario") == ["Sales ?"]


def test_a_query_that_will_not_parse_is_counted_and_skipped():
    lines = [
        json.dumps({"question": "ok", "sql": "select a from t"}),
        '{"sql": "select from ((("}',
        "{broken",
    ]
    document = read("\n".join(lines), ".jsonl")
    assert values(document, "scenario") == ["ok"]
    assert "2 of 3 queries" in document.notices[0]
    assert "line 2, 3" in document.notices[0]


def test_joins_and_filters_are_traced_through_ctes_and_aliases():
    sql = """with Paid as (select id as oid, * from shop.orders where status = 'paid')
             select sum(i.qty) as units from paid p join items i on i.order_id = p.oid"""
    document = read(json.dumps({"question": "Units", "sql": sql.replace("Paid", "paid")}), ".jsonl")
    assert sorted(values(document, "reads")) == ["items", "shop.orders"]
    assert "- Join: `items`.`order_id` = `shop.orders`.`id`" in document.text
    assert "- Filter: `status = 'paid'` on `shop.orders`" in document.text
    assert "- Aggregate: `SUM(qty)` on `items` — units" in document.text
    assert "Paid" not in values(read(json.dumps({"sql": sql}), ".jsonl"), "reads")
    assert "paid" not in values(read(json.dumps({"sql": sql}), ".jsonl"), "reads")


@pytest.mark.parametrize(
    "script",
    [
        "SET x = 1;\nCREATE TABLE s.t (a int);\nCOMMENT ON TABLE s.t IS 'Things; all';\n"
        "COMMENT ON COLUMN s.t.a IS 'An a';",
        "USE s;\nCREATE TABLE `t` (`a` int COMMENT 'An a', KEY `k` (`a`)) COMMENT='Things; all';",
        "CREATE TABLE `s.t` (a INT64 OPTIONS(description='An a')) OPTIONS(description='Things; all');",
        "create or replace transient table s.t (a number comment 'An a') comment='Things; all';",
        "-- Things; all\nCREATE TABLE [s].[t] (\n  [a] int -- An a\n)\nGO\n",
    ],
)
def test_ddl_is_read_in_common_dialects(script):
    document = read(script, ".sql")
    assert values(document, "definition") == ["Things; all"]
    assert [(column.name, column.comment) for column in columns(document)["s.t"]] == [("a", "An a")]


def test_a_script_gives_the_state_after_its_last_statement():
    script = """CREATE TABLE c (id int PRIMARY KEY); CREATE TABLE o (cid int, old int, gone int);
        CREATE TABLE x (a int);
        CREATE FUNCTION f() RETURNS int AS $$ BEGIN; SELECT 1 FROM secret; END $$ LANGUAGE plpgsql;
        CREATE TABLE broken ((( ;
        ALTER TABLE ONLY o ADD CONSTRAINT fk FOREIGN KEY (cid) REFERENCES c;
        ALTER TABLE o RENAME COLUMN old TO young; ALTER TABLE o DROP COLUMN gone;
        ALTER TABLE o ADD COLUMN n text;
        DROP TABLE x; CREATE VIEW v AS SELECT cid FROM o;"""
    document = read(script, ".sql")
    assert values(document, "name") == ["c", "o", "v"]
    assert [column.name for column in columns(document)["o"]] == ["cid", "young", "n"]
    assert "- Join: `o`.`cid` = `c`.`id`" in document.text
    assert values(document, "relation", "v") == ["o"]
    assert "1 of its statements" in document.notices[0]


def test_a_current_dbt_manifest_gives_lineage_tests_metrics_and_dashboards():
    document = read((DBT / "manifest.json").read_bytes(), ".json")
    assert values(document, "relation", "bakery.main.daily_takings") == [
        "bakery.main.sales",
        "bakery.main.shops",
    ]
    assert "bakery.main.paid_sales" not in values(document, "name")
    assert values(document, "key", "bakery.main.sales") == ["sale_id"]
    assert "- Join: `bakery.main.sales`.`shop_id` = `bakery.main.shops`.`shop_id`" in document.text
    assert "- Metric: `revenue` = `SUM(amount) WHERE status = 'paid'`" in document.text
    assert "- Metric: `basket_size` = `revenue / number_of_sales`" in document.text
    assert values(document, "category", "exposure.bakery.morning_report") == ["dashboard"]


def test_a_dbt_catalog_gives_types():
    document = read((DBT / "catalog.json").read_bytes(), ".json")
    assert ("sold_on", "DATE", "") in columns(document)["bakery.main.sales"]


@pytest.mark.parametrize(
    "body",
    [
        "## 3. When to use it and when not to\n\n- Use for budgets.\n- Do not use for forecasts.",
        "## When to use\n\n- budgets\n\n## When not to use\n\n- forecasts",
        "## When to use and when not to\n\n### Use\n\nbudgets\n\n### Don't use\n\nforecasts",
        "## When to use\n\n**Use when:**\n\n- budgets\n\n**Don't use when:**\n\n- forecasts",
        "## When to use\n\n- Don't use for:\n  - forecasts\n- budgets",
        "## When to use\n\nUse for budgets, not for forecasts.",
        "## When to use\n\n| Use for | Don't use for |\n|---|---|\n| budgets | forecasts |",
        "## 适用与不适用场景\n\n- 适用：budgets\n- 不适用：forecasts",
    ],
)
def test_use_and_dont_use_are_told_apart_however_they_are_laid_out(body):
    document = read(f"---\nasset: s.t\n---\n# Spend\n\n{body}\n", ".md")
    assert document.title == "s.t"
    (use,), (avoid,) = values(document, "scenario"), values(document, "avoid")
    assert "budgets" in use and "forecasts" not in use
    assert "forecasts" in avoid and "budgets" not in avoid


@pytest.mark.parametrize(
    ("script", "table"),
    [
        ("USE DATABASE d; USE SCHEMA s; CREATE TABLE t (a int);", "d.s.t"),
        ("USE CATALOG d; CREATE TABLE s.t (a int);", "d.s.t"),
        ("USE SCHEMA d.s; USE ROLE admin; USE WAREHOUSE big; CREATE TABLE t (a int);", "d.s.t"),
        ("USE DATABASE d; USE SCHEMA s; CREATE TABLE e.r.t (a int);", "e.r.t"),
        ("USE r; USE s; CREATE TABLE t (a int);", "s.t"),
    ],
)
def test_a_table_is_in_the_database_and_the_schema_that_the_script_uses(script, table):
    assert list(columns(read(script, ".sql"))) == [table]


def test_a_warehouse_claim_that_its_section_does_not_bear_out_is_dropped():
    text = "## shop.orders\n\nOne row for each order.\n"
    assert len(extract(SectionText(text, ("shop.orders",), None, "en", "schema"), Vocabulary())) == 2
    blank = SectionText(text.replace("One row for each order.", " "), ("shop.orders",), None, "en", "schema")
    assert [claim.kind for claim in extract(blank, Vocabulary())] == ["name"]


def test_code_and_tables_in_an_asset_document_pass_the_check():
    text = "---\nasset: shop.orders\n---\n## Metrics\n\n```sql\nSUM(total)\n```\n\n| a | b |\n|---|---|\n| x | y |\n"
    assert [claim.qualifiers["modality"] for claim, _ in claims(read(text, ".md"))] == ["code", "table"]
