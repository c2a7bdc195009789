load_from:
  - python_module:
      module_name: wiki_pipeline.definitions
      location_name: wiki_pipeline
