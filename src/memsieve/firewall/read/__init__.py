"""The steps behind the gate."""
