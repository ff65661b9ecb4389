"""The catalog and the runs, as they are stored."""
