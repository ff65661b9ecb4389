"""What of a session becomes memories: what was said, and what someone asked to have kept."""

from memsieve.capture.distil.extraction import extract
from memsieve.capture.distil.findings import Finding
from memsieve.capture.distil.session import CONTEXT_EVENTS, distil, task_of

__all__ = ["CONTEXT_EVENTS", "Finding", "distil", "extract", "task_of"]
