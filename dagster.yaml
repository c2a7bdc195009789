# For plain `dagster dev` with no DAGSTER_HOME. `wiki dev` uses the instance in the wiki's home.
telemetry:
  enabled: false
# Dagster's own process imports this class, and with it the cure for an ignored SIGTERM.
compute_logs:
  module: wiki_pipeline.defs.instance
  class: NoOpComputeLogManager
