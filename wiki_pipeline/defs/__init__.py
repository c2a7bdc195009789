"""Assets, checks, jobs and automation: the only code that imports Dagster."""

import warnings

import dagster as dg

# Backfill policies are in beta. Dagster's version is bounded for that reason; a user need not hear of it.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
