"""A sample project, in a namespace of its own."""
