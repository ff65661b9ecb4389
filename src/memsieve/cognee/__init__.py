"""Keeps Cognee in step with the store, which stays the record. `mirror` is its one face."""
