"""Assets, checks, jobs and automation: the only code that imports Dagster."""

import os
import signal
import threading
import warnings

import dagster as dg

# Backfill policies are in beta. Dagster's version is bounded for that reason; a user need not hear of it.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
# Has Dagster store the events of a ranged run together, and not in a transaction each.
os.environ.setdefault("DAGSTER_EVENT_BATCH_SIZE", "500")

# A shell starts background jobs with SIGINT ignored, and Dagster copies SIGINT's handler to SIGTERM, in `dagster dev`
# and after every run. Nothing would then stop this process, nor those that it starts.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN and threading.current_thread() is threading.main_thread():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if signal.getsignal(signal.SIGTERM) == signal.SIG_IGN:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
