"""The plain functions behind the six assets. Nothing here imports Dagster."""
