"""The steps behind intake."""
