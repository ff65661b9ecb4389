"""One way in, `intake`, and one way out, `gate`. `core` and all that holds tables stay inside."""
