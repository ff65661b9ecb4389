"""What an event is answered with. One process may answer many, so nothing here affects it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from memsieve.interfaces.hooks import background
from memsieve.interfaces.hooks.doubles import is_double
from memsieve.interfaces.hooks.event import Event, ends_of
from memsieve.interfaces.hooks.log import log
from memsieve.interfaces.hooks.options import Options

if TYPE_CHECKING:
    from memsieve.served import ServedSieve

# Claude Code takes 10,000 characters. Codex takes 2,500 tokens, and counts four bytes as one.
_MAX_BYTES = 10_000


def respond(
    event: Event,
    options: Options,
    open_sieve: Callable[[Path | None], "ServedSieve"],
    environment: Mapping[str, str],
) -> str:
    """What to print. The caller closes what it opens, and `environment` is the client's."""
    if is_double(event, options.client):
        return ""
    if options.remote:
        from memsieve.interfaces.hooks.remote import Remote
    store = (
        Remote(event, options.remote, options.home)
        if options.remote
        else _Local(event, options, open_sieve, environment)
    )
    text = ""
    match event.name:
        case "UserPromptSubmit" if event.is_typed and event.prompt.strip():
            text = store.at_prompt()
        case "SessionStart":
            is_restarted = bool(event.conversation) and event.source in ("clear", "compact")
            text = store.at_start(is_restarted=is_restarted)
        case "SubagentStart":
            # Not every client tells one subagent from another, so none counts as told already.
            text = store.at_subagent()
        case "Stop" | "SessionEnd" | "PreCompact" if event.transcript:
            background.start_capture(options, event.project, event.transcript, environment)
            if event.name == "Stop" and event.conversation and not event.is_continued:
                nudge = store.nudge(event.conversation, event.transcript)
                return nudge and event.with_another_turn(nudge)
        case "PostCompact" if event.conversation:
            store.restart()
    if len(text.encode()) > _MAX_BYTES:
        log.error("A pack was left out, being over the client's size cap.")
        return ""
    return text and event.with_context(text)


@dataclass(frozen=True, slots=True)
class _Local:
    """Answers from the store on this machine, as `Remote` does from a server."""

    event: Event
    options: Options
    open_sieve: Callable[[Path | None], "ServedSieve"]
    environment: Mapping[str, str]

    def at_prompt(self) -> str:
        event, sieve = self.event, self.open_sieve(self.event.project).briefed()
        prompt = ends_of(event.prompt)
        text = sieve.brief_at_prompt(event.client, event.conversation, event.session, prompt)
        background.fetch_what_is_missing(sieve, self.options, self.environment)
        return text

    def at_start(self, *, is_restarted: bool) -> str:
        event, sieve = self.event, self.open_sieve(self.event.project).briefed()
        if event.conversation and is_restarted:
            sieve.restart_conversation(event.conversation)
        if not sieve.sync_instructions():
            background.start_sync(self.options, event.project, self.environment)
        background.fetch_what_is_missing(sieve, self.options, self.environment)
        return sieve.brief_at_start(event.client, event.conversation, event.session)

    def at_subagent(self) -> str:
        event, sieve = self.event, self.open_sieve(self.event.project).briefed()
        return sieve.brief_at_start(event.client, None, event.session, is_subagent=True)

    def nudge(self, conversation: str, transcript: Path) -> str:
        return self.open_sieve(self.event.project).nudge(conversation, transcript)

    def restart(self) -> None:
        if self.event.conversation:
            self.open_sieve(None).restart_conversation(self.event.conversation)
