"""A screen for text that tries to take over the agent that reads it."""

from memsieve.text.injection.rule import Signal, describe
from memsieve.text.injection.screen import find_injections

__all__ = ["Signal", "describe", "find_injections"]
