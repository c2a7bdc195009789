import json
import re

import pytest

from wiki_pipeline.parse.warehouse import ddl
from wiki_pipeline_tests.parse.warehouse.test_readers import columns, read, values

POSTGRES = r"""-- PostgreSQL database dump
\restrict abc
SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA other;
CREATE FUNCTION s.f() RETURNS TABLE (x int) AS $_$
CREATE TABLE inner_one (x int); $_$ LANGUAGE sql;
-- Name: t; Type: TABLE; Schema: s; Owner: ann
CREATE UNLOGGED TABLE s.t (a integer NOT NULL, b text DEFAULT 'D:\'::text) WITH (fillfactor='70');
ALTER TABLE s.t OWNER TO ann;
ALTER TABLE s.t ALTER COLUMN a ADD GENERATED ALWAYS AS IDENTITY (SEQUENCE NAME s.q START WITH 1);
ALTER TABLE s.t ENABLE ROW LEVEL SECURITY;
COPY s.t (a, b) FROM stdin;
1	it's; /*
\.
CREATE MATERIALIZED VIEW s.v AS SELECT t.a FROM s.t WITH NO DATA;
COMMENT ON MATERIALIZED VIEW s.v IS 'Fresh';
ALTER TABLE ONLY s.t ADD CONSTRAINT k PRIMARY KEY (a);
GRANT SELECT ON TABLE s.t TO ann;
"""
MYSQL = r"""/*!40101 SET NAMES utf8mb4 */;
USE `s`;
# it's a dump
CREATE TABLE `t` (`a` int COMMENT 'Bakers\' dozen; 13', `b` point NOT NULL /*!80003 SRID 4326 */, PRIMARY KEY (`a`),
  SPATIAL KEY `g` (`b`)) ENGINE=InnoDB /*!50100 PARTITION BY HASH (`a`) */;
/*!40000 ALTER TABLE `t` DISABLE KEYS */;
INSERT INTO `t` VALUES (1,'x\\'),(2,'y\', z');
/*!50001 CREATE VIEW `v` AS SELECT 1 AS `a`*/;
DELIMITER ;;
CREATE DEFINER=`ann`@`%` PROCEDURE `p`() BEGIN SELECT 1;
CREATE TABLE inner_one (x int); END ;;
DELIMITER ;
/*!50001 DROP VIEW IF EXISTS `v`*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`ann`@`%` SQL SECURITY DEFINER */
/*!50001 VIEW `v` AS select `t`.`a` AS `a` from `t` */
/*!50002 WITH CASCADED CHECK OPTION */;
"""
SQL_SERVER = """SET ANSI_NULLS ON
go
IF OBJECT_ID(N'[s].[t]') IS NULL
BEGIN
CREATE TABLE [s].[t]([a] [int] IDENTITY(1,1) NOT FOR REPLICATION NOT NULL, [b] [nvarchar](max) SPARSE NULL,
 CONSTRAINT [k] PRIMARY KEY CLUSTERED ([a] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
END
GO
ALTER TABLE [s].[t] ADD CONSTRAINT [d] DEFAULT ('x') FOR [b]
GO
ALTER TABLE [s].[t] WITH CHECK ADD CONSTRAINT [f] FOREIGN KEY([b]) REFERENCES [s].[u] ([b])
GO
ALTER TABLE [s].[t] CHECK CONSTRAINT [f]
GO
CREATE PROCEDURE [s].[p] AS SET NOCOUNT ON;
DROP TABLE [s].[t];
GO
CREATE VIEW [s].[v] WITH SCHEMABINDING AS SELECT [a] FROM [s].[t]
GO
""".replace("\n", "\r\n")
ORACLE = """PROMPT Ann's tables
  CREATE TABLE "s"."t" ("a" NUMBER(*,0) NOT NULL ENABLE, "b" VARCHAR2(9 BYTE) DEFAULT q'[it's]')
  SEGMENT CREATION IMMEDIATE PCTFREE 10 STORAGE(INITIAL 65536) TABLESPACE "USERS"
/
  ALTER TABLE "s"."t" ADD CONSTRAINT "k" PRIMARY KEY ("a") USING INDEX PCTFREE 10 STORAGE(INITIAL 1) ENABLE;
  ALTER TABLE "s"."t" MODIFY ("a" NOT NULL ENABLE);
  CREATE OR REPLACE FORCE EDITIONABLE VIEW "s"."v" ("a") AS SELECT "a" FROM "s"."t" WITH READ ONLY
/
"""
SNOWFLAKE = """create or replace schema s COMMENT='Ours';
create or replace TABLE t (a NUMBER(38,0) autoincrement start 1 increment 1 noorder,
  b VARCHAR(9) WITH MASKING POLICY p WITH TAG (x='y'), primary key (a)) WITH ROW ACCESS POLICY r ON (a);
create or replace secure view v(a) as select a from t;
"""


def names(document):
    return {table: [column.name for column in own] for table, own in columns(document).items()}


@pytest.mark.parametrize("dump", [POSTGRES, MYSQL, SQL_SERVER, ORACLE, SNOWFLAKE], ids=range(5))
def test_a_dump_gives_its_tables_views_and_keys_and_nothing_else(dump):
    document = read(dump, ".sql")
    assert names(document) == {"s.t": ["a", "b"], "s.v": ["a"]}
    assert values(document, "key") == ["a"]
    assert values(document, "relation") == ["s.t"]
    assert document.notices == ()
    assert "ann" not in document.text


@pytest.mark.parametrize("string", [r"'D:\'", r"'cooks\' hats'", r"'a\', b'", r"E'\''", "'it''s'", "''''"])
def test_a_backslash_is_read_either_way_where_nothing_tells_the_database(string):
    document = read(f"CREATE TABLE t (a text DEFAULT {string}); CREATE TABLE u (b text DEFAULT 'x');", ".sql")
    assert (names(document), document.notices) == ({"t": ["a"], "u": ["b"]}, ())


@pytest.mark.parametrize("broken", ["(a text DEFAULT 'open);", "(a int,", '("a int);', "(((;"])
def test_a_broken_statement_is_shown_and_costs_only_itself(broken):
    script = f"CREATE TABLE t (a int);\nCREATE TABLE x {broken}\nCREATE TABLE u (b text DEFAULT 'y');"
    document = read(script, ".sql")
    assert names(document) == {"t": ["a"], "u": ["b"]}
    assert document.notices == ("1 of its statements could not be parsed and were skipped (line 2)",)


def test_a_script_with_nothing_readable_says_so():
    assert "1 of its statements" in ddl.read("CREATE TABLE x (((;").notices[0]


@pytest.mark.parametrize(
    ("script", "tables"),
    [
        ("create or replace database d; create or replace schema r; {0} create schema d.s; {0}", ["d.r.t", "d.s.t"]),
        ("SET search_path = r, pg_catalog; {0} SET search_path TO s; {0}", ["r.t", "s.t"]),
        ("CREATE SCHEMA s; {0}", ["t"]),
    ],
)
def test_tables_of_one_name_stay_in_their_schemas(script, tables):
    assert list(names(read(script.format("create table t (a int);"), ".sql"))) == tables


@pytest.mark.parametrize(
    "condition",
    ["DATEDIFF(DAY, a, b) > 1", "IFF(a > 1, 1, 0) = 1", "DATE_DIFF(a, b, DAY) > 1", "DAYOFWEEK(a) = 6", "YEAR(a) = 1"],
)
def test_a_filter_keeps_its_functions_where_no_dialect_is_named(condition):
    document = read(json.dumps({"sql": f"select a from t where {condition}"}), ".jsonl")
    assert f"- Filter: `{condition}`" in document.text


@pytest.mark.parametrize("failure", [{"status": "FAILED"}, {"error_message": "no"}, {"error_result": {"reason": "x"}}])
def test_a_failed_query_teaches_nothing(failure):
    good = {"sql": "select a from t where a = 1", "status": "FINISHED", "error_message": "NULL"}
    document = read(json.dumps([good, {"sql": "select a from t where typo = 1"} | failure]), ".json")
    assert "a = 1" in document.text and "typo" not in document.text
    assert "1 of 2 queries had failed" in document.notices[0]


@pytest.mark.parametrize(
    ("call", "table"),
    [("ref('m', v=1)", "m_v1"), ("ref('p', 'm', version='1')", "m_v1"), ("ref('m')", "m_v2")],
)
def test_a_versioned_ref_means_that_version(call, table):
    model = {"resource_type": "model", "name": "m", "schema": "s", "latest_version": 2}
    nodes = {f"model.p.m.v{n}": model | {"version": n, "alias": f"m_v{n}"} for n in (2, 1)}
    given = {"model": f"{{{{ get_where_subquery({call}) }}}}", "column_name": "a"}
    test = {"test_metadata": {"name": "unique", "kwargs": given}, "depends_on": {"nodes": list(nodes)}}
    nodes["test.p.u"] = test | {"resource_type": "test"}
    document = read(json.dumps({"metadata": {"dbt_schema_version": "/dbt/manifest/v12"}, "nodes": nodes}), ".json")
    assert values(document, "key", f"s.{table}") == ["a"]


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("(extra text) INHERITS (shop.base)", ["id", "day", "extra"]),
        ("PARTITION OF shop.base FOR VALUES FROM (1) TO (5)", ["id", "day"]),
        ("(LIKE shop.base INCLUDING ALL)", ["id", "day"]),
        ("LIKE shop.base", ["id", "day"]),
        ("CLONE shop.base", ["id", "day"]),
        ("(id bigint) PARTITIONED BY (region string) STORED AS PARQUET", ["id", "region"]),
    ],
)
def test_a_table_has_the_columns_that_it_takes_from_elsewhere(definition, expected):
    script = f"CREATE TABLE shop.base (id int, day date);\nCREATE TABLE shop.copy {definition};"
    text = ddl.read(script).text
    assert re.findall(r"(?m)^\| ([a-z]+) \|", text.partition("## shop.copy")[2]) == expected


def test_sql_server_s_descriptions_are_comments():
    describe = (
        "EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'{}', N'SCHEMA', N'dbo', N'TABLE', N't'"
    )
    steps = [
        "CREATE TABLE [dbo].[t] ([a] [int])",
        describe.format("Ann''s orders"),
        describe.format("Gross") + ", N'COLUMN', N'a'",
    ]
    text = ddl.read("\nGO\n".join(steps)).text
    assert "Ann's orders" in text
    assert "| a | INTEGER | Gross |" in text
