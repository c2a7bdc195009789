"""The folders and buckets that documents come from."""
