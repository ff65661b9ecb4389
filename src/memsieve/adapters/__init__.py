"""Memsieve inside other frameworks. Each module needs its extra, and none imports another's."""
