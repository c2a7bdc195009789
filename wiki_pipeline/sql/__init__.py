"""The SQL models of `dbt_like_sql/`, and running queries over a version."""
