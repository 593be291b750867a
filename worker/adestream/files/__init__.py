"""Readers of the files that narratives come in, and writers of records, for `extract` and `publish`."""
