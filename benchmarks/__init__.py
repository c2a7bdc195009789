"""Measurements of the real product. docs/benchmarks.md says how to run each."""
