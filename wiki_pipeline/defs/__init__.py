"""Assets, checks, jobs and automation: the only code that imports Dagster."""

import os
import warnings

import dagster as dg

# Backfill policies are in beta. Dagster's version is bounded for that reason; a user need not hear of it.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
# Has Dagster store the events of a ranged run together, and not in a transaction each.
os.environ.setdefault("DAGSTER_EVENT_BATCH_SIZE", "500")
