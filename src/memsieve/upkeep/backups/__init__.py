"""Whole copies of a store: backing up, restoring, and moving to PostgreSQL."""
