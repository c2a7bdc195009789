"""Small warehouses for tests."""

import json


def export(tables):
    """From `{"schema.table": "column other:type"}`."""
    rows = [
        [*name.split("."), *(column if ":" in column else f"{column}:int").split(":")]
        for name, columns in tables.items()
        for column in columns.split()
    ]
    return "\n".join(["table_schema,table_name,column_name,data_type", *map(",".join, rows)])


def history(queries, **fields):
    return "".join(json.dumps({"question": question, "sql": sql, **fields}) + "\n" for question, sql in queries)


def ids(project, question, **options):
    return [asset.id for asset in project.wiki().discover(question, **options).assets]


def words_file(project, text):
    (project.home / "vocabulary").mkdir(exist_ok=True)
    (project.home / "vocabulary" / "discovery.toml").write_text(text)
