"""Readers for the transcripts of Claude Code, Codex, Gemini CLI and Copilot CLI."""

from memsieve.capture.formats.transcripts.reading import (
    TRANSCRIPT_FORMATS,
    Transcript,
    open_transcript,
    recognise_transcript,
)

__all__ = ["TRANSCRIPT_FORMATS", "Transcript", "open_transcript", "recognise_transcript"]
