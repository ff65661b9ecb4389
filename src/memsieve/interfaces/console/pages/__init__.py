"""The pages. Each module has `routes`."""
