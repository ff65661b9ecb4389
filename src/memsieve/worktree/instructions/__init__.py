"""Instruction files (CLAUDE.md, AGENTS.md, Cursor and Copilot rules) as standalone statements."""

from memsieve.worktree.instructions.discovery import find_instruction_files
from memsieve.worktree.instructions.statements import Statement, read_statements

__all__ = ["Statement", "find_instruction_files", "read_statements"]
