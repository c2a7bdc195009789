# For plain `dagster dev` with no DAGSTER_HOME. `wiki dev` uses the instance in the wiki's home.
telemetry:
  enabled: false
# Named so that Dagster's main process imports our package, and with it the cure for an ignored SIGTERM.
instance_class:
  module: wiki_pipeline.defs.instance
  class: PlainInstance
