"""The transcripts of four clients, none of which promises that its format will stay the same.

| `--format` | Where the client keeps them |
|---|---|
| `claude-code` | `~/.claude/projects/*/*.jsonl` |
| `codex` | `~/.codex/sessions/**/rollout-*.jsonl`, also `.zst` |
| `gemini-cli` | `~/.gemini/tmp/*/chats/session-*.json` and `.jsonl` |
| `copilot-cli` | `~/.copilot/session-state/*/events.jsonl` |

A transcript goes to `--scope`, or the repository that you are in, or else the project that it
worked in. A message is cut in the middle to 32,000 characters, and any other event to 4,000. The
model's reasoning, packs and unknown records are left out. Only Claude Code's rewinds are known.
"""

from memsieve.capture.formats.transcripts.reading import (
    TRANSCRIPT_FORMATS,
    Transcript,
    open_transcript,
    recognise_transcript,
)

__all__ = ["TRANSCRIPT_FORMATS", "Transcript", "open_transcript", "recognise_transcript"]
