"""Answers an event from a team's server, and adds what only this machine's checkout can tell."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from time import time
from typing import Any

from memsieve.domain.errors import MemsieveError, ServerError
from memsieve.domain.limits import RECORD_CHARS
from memsieve.interfaces.hooks.event import Event, ends_of
from memsieve.interfaces.hooks.log import log, logging_failure, within
from memsieve.interfaces.hooks.server import Server, clean, clean_again
from memsieve.text.passages import estimate_tokens
from memsieve.worktree import WorkingTree
from memsieve.worktree.anchors import Writing, find_anchors
from memsieve.worktree.git import checkout_around
from memsieve.worktree.instructions.loading import Loaded
from memsieve.worktree.mentions import find_mentions

_PATIENCE_SECONDS = 2
_REST_SECONDS = 60
_CHECKING_SECONDS, _MARKING_SECONDS = 4, 1
_REDACTED_END_CHARS = 20_000
_MOST_CORRECTIONS = _MOST_NAMES = 5
_LONGEST_CORRECTION = 240
_WRONG_LINES = "Memsieve: these lines of the files that you have loaded are out of date or at odds."


def _from_checkout(seconds: float, work: Callable[[], str]) -> str:
    """Nothing, if a large repository would keep the user waiting."""
    with logging_failure("Consulting the checkout"):
        try:
            return within(seconds, work)
        except TimeoutError:
            log.warning("Consulting the checkout took over %s s, and was left out.", seconds)
    return ""


class Remote:
    def __init__(self, event: Event, url: str, home: Path) -> None:
        self._event, self._home, self._server = event, home, Server(url, _PATIENCE_SECONDS)
        self._failed = home / f"server-{self._server.file_name}.stamp"
        self._root = checkout_around(event.project)
        self._loaded = Loaded(event.client, self._root or event.project)

    def at_prompt(self) -> str:
        if self._is_resting():
            return ""
        # Redacted before it is cut to length, which would leave half a secret.
        prompt = ends_of(clean(ends_of(self._event.prompt, _REDACTED_END_CHARS)))
        return prompt and self._brief(prompt=prompt, conversation=self._event.conversation)

    def at_start(self, *, is_restarted: bool) -> str:
        is_told = self._event.source == "resume"
        corrections = "" if is_told else _from_checkout(_CHECKING_SECONDS, self._corrections)
        if is_restarted:
            self.restart()
        tokens = estimate_tokens(corrections)
        text = self._brief(conversation=self._event.conversation, own_tokens=tokens)
        return "\n".join(filter(None, [corrections, text]))

    def at_subagent(self) -> str:
        return self._brief(is_subagent=True)

    def nudge(self, conversation: str, transcript: Path) -> str:
        from memsieve.capture.nudging import last_turn, nudge_after
        from memsieve.domain.settings import load_settings

        text = nudge_after(last_turn(transcript)) if load_settings(self._home).hook_nudge else ""
        reply = text and self._post("nudge", conversation=conversation)
        return text if reply and reply["is_due"] else ""

    def restart(self) -> None:
        self._post("restart", conversation=self._event.conversation)

    def _brief(self, **request: object) -> str:
        files, words = self._loaded.describe(clean_again)
        loaded = {"loaded_files": files, "loaded_words": words[:RECORD_CHARS]}
        session, client = self._event.session, self._event.client
        reply = self._post("brief", client=client, session=session, **loaded, **request)
        text: str = reply["text"] if reply else ""
        marking = partial(self._marked, text, reply["memories"] if reply else [])
        return text and (_from_checkout(_MARKING_SECONDS, marking) or text)

    def _post(self, route: str, **body: object) -> Any:
        """None if that fails, which ends no warm process and holds back no correction."""
        if self._is_resting():
            return None
        scope = self._server.scope(self._event.project)
        try:
            return self._server.post(f"/hooks/{route}", scope=scope, **body)
        except MemsieveError as error:
            log.error("The hook failed: %s", error)
            if isinstance(error, ServerError):
                self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._failed.touch(mode=0o600)
            return None

    def _is_resting(self) -> bool:
        """A server that has just failed must not hold up every prompt."""
        with suppress(FileNotFoundError):
            return abs(time() - self._failed.stat().st_mtime) < _REST_SECONDS
        return False

    def _marked(self, text: str, memories: list[dict[str, str]]) -> str:
        """With a note on each memory that names code which this checkout has lost since."""
        ids = {
            Writing(said, mentions, at=datetime.fromisoformat(each["at"]), is_quotation=True): key
            for each in memories
            for key, said in [(each["memory_id"], each["text"])]
            if (mentions := find_mentions(said))
        }
        found = find_anchors(WorkingTree(self._root), [*ids]) if ids and self._root else {}
        for writing, anchors in found.items():
            gone = [a.mention.written for a in anchors if a.is_dead and a.citation.was_held]
            if names := ", ".join([*dict.fromkeys(gone)][:_MOST_NAMES]):
                lead = f" [{ids[writing]}; "
                text = text.replace(lead, f"{lead}not in the code now: {names}; ")
        return text

    def _corrections(self) -> str:
        if self._root is None:
            return ""
        from memsieve.check import Options, check_paths

        report = check_paths([self._root], self._root, Options(ignore=("secret", "injection")))
        wrong = [each for each in report.findings if self._loaded.loads(each.file)]
        lines = [f"- {f.file}:{f.line}: {f.reason}"[:_LONGEST_CORRECTION] for f in wrong]
        if (more := len(lines) - _MOST_CORRECTIONS) > 0:
            lines[_MOST_CORRECTIONS:] = [f"- {more} more: `memsieve check` lists them."]
        return "\n".join([_WRONG_LINES, *lines]) if lines else ""
