"""One namespace as JSON Lines, and its import."""
