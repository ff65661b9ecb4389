"""What an event is answered with. One process may answer many, so nothing here affects it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from memsieve.interfaces.hooks import background
from memsieve.interfaces.hooks.doubles import is_double
from memsieve.interfaces.hooks.event import Event
from memsieve.interfaces.hooks.log import log
from memsieve.interfaces.hooks.options import Options

if TYPE_CHECKING:
    from memsieve.served import ServedSieve

# Claude Code takes 10,000 characters. Codex takes 2,500 tokens, and counts four bytes as one.
_MAX_BYTES = 10_000
_MAX_TOKENS = 1_800
_QUERY_END_CHARS = 4_000


def respond(
    event: Event,
    options: Options,
    open_sieve: Callable[[Path | None], "ServedSieve"],
    environment: Mapping[str, str],
) -> str:
    """What to print. The caller closes what it opens, and `environment` is the client's."""
    if is_double(event, options.client):
        return ""
    match event.name:
        case "UserPromptSubmit" if event.prompt.strip():
            return _inject(event, options, open_sieve(event.project), environment)
        case "Stop" | "SessionEnd" | "PreCompact" if event.transcript:
            background.start_capture(options, event.project, event.transcript, environment)
        case "SessionStart" if event.conversation and event.source in ("clear", "compact"):
            open_sieve(None).restart_conversation(event.conversation)
        case "PostCompact" if event.conversation:
            open_sieve(None).restart_conversation(event.conversation)
    return ""


def _inject(
    event: Event, options: Options, sieve: "ServedSieve", environment: Mapping[str, str]
) -> str:
    pack = sieve.briefed().pack(
        _ends(event.prompt), max_tokens=_MAX_TOKENS, conversation=event.conversation
    )
    if pack.audit.warnings:
        background.start_download(options, environment)
    if len(pack.pack_markdown.encode()) > _MAX_BYTES:
        log.error("A pack was left out, being over the client's size cap.")
    elif pack.included:
        return event.with_context(pack.pack_markdown)
    return ""


def _ends(prompt: str) -> str:
    """In a long prompt, the request stands before or after what was pasted."""
    prompt = prompt.strip()
    if len(prompt) <= 2 * _QUERY_END_CHARS:
        return prompt
    return f"{prompt[:_QUERY_END_CHARS]}\n{prompt[-_QUERY_END_CHARS:]}"
