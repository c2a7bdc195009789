"""Assets, checks, jobs and automation: the only code that imports Dagster."""

import warnings

import dagster as dg

# Backfill policies are in beta. The dependency is bounded for that reason, and a user can do nothing about it.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
