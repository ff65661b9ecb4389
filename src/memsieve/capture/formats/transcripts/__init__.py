"""Readers for the transcripts of Claude Code, Codex and Gemini CLI."""

from memsieve.capture.formats.transcripts.reading import (
    TRANSCRIPT_FORMATS,
    Transcript,
    open_transcript,
    recognise_transcript,
)

__all__ = ["TRANSCRIPT_FORMATS", "Transcript", "open_transcript", "recognise_transcript"]
