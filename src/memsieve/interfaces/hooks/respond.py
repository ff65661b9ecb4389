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
    text = ""
    match event.name:
        case "UserPromptSubmit" if event.is_typed and event.prompt.strip():
            text = _at_prompt(event, options, open_sieve(event.project).briefed(), environment)
        case "SessionStart":
            text = _at_start(event, options, open_sieve(event.project).briefed(), environment)
        case "SubagentStart":
            # Not every client tells one subagent from another, so none counts as told already.
            sieve = open_sieve(event.project).briefed()
            text = sieve.brief_at_start(event.client, None, event.session, is_subagent=True)
        case "Stop" | "SessionEnd" | "PreCompact" if event.transcript:
            background.start_capture(options, event.project, event.transcript, environment)
            if event.name == "Stop" and event.conversation and not event.is_continued:
                nudge = open_sieve(event.project).nudge(event.conversation, event.transcript)
                return nudge and event.with_another_turn(nudge)
        case "PostCompact" if event.conversation:
            open_sieve(None).restart_conversation(event.conversation)
    if len(text.encode()) > _MAX_BYTES:
        log.error("A pack was left out, being over the client's size cap.")
        return ""
    return text and event.with_context(text)


def _at_prompt(
    event: Event, options: Options, sieve: "ServedSieve", environment: Mapping[str, str]
) -> str:
    prompt = _ends(event.prompt)
    text = sieve.brief_at_prompt(event.client, event.conversation, event.session, prompt)
    if sieve.lacks_a_model:
        background.start_download(options, environment)
    return text


def _at_start(
    event: Event, options: Options, sieve: "ServedSieve", environment: Mapping[str, str]
) -> str:
    if event.conversation and event.source in ("clear", "compact"):
        sieve.restart_conversation(event.conversation)
    if not sieve.sync_instructions():
        background.start_sync(options, event.project, environment)
    return sieve.brief_at_start(event.client, event.conversation, event.session)


def _ends(prompt: str) -> str:
    """In a long prompt, the request stands before or after what was pasted."""
    prompt = prompt.strip()
    if len(prompt) <= 2 * _QUERY_END_CHARS:
        return prompt
    return f"{prompt[:_QUERY_END_CHARS]}\n{prompt[-_QUERY_END_CHARS:]}"
