"""What the commands, hooks and servers of this package need beyond `Sieve`. It is not public."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memsieve import results
from memsieve.access import callers, keys, sign_ins
from memsieve.domain import console, hooks
from memsieve.domain.access import ALL_SCOPES, DEMO_NAMESPACE, Caller, Role
from memsieve.domain.errors import ForbiddenError
from memsieve.domain.requests import PageRequest
from memsieve.domain.settings import Settings
from memsieve.firewall.gate import Listener
from memsieve.sieve import Sieve, logging_reads
from memsieve.views import activity, comparison, graph, memories, sessions
from memsieve.views.queries import Browsing
from memsieve.worktree.instructions.loading import Loaded

if TYPE_CHECKING:
    from memsieve.capture.transcripts.sending import Batch, Received

_CITED = re.compile(r" \[(mem_\w+); ")


@logging_reads("compare")
class ServedSieve(Sieve):
    @property
    def settings(self) -> Settings:
        return self._firewall.settings

    @property
    def caller(self) -> Caller:
        return self._caller

    def warm_up(self) -> None:
        """Loads now what the first request would have to wait for."""
        if self._cognee.link:
            self._cognee.link.serve()
        self._models.embedder.load()
        self._models.judge.load()
        self._intake().redact("warm")

    def restart_conversation(self, conversation: str) -> None:
        self._gate.restart_conversation(conversation)

    # Hooks

    def brief_at_prompt(
        self, client: str, conversation: str | None, session: str, prompt: str
    ) -> str:
        return self._at_prompt(self._listener(client, conversation, session), prompt)

    def brief_at_start(
        self, client: str, conversation: str | None, session: str, *, is_subagent: bool = False
    ) -> str:
        listener = self._listener(client, conversation, session)
        return self._gate.brief_at_start(listener, is_subagent=is_subagent)

    def sync_instructions(self, *, is_hurried: bool = True) -> bool:
        """False if some would have taken too long."""
        from memsieve.capture.syncing import sync

        is_read_only = self._firewall.store.engine.is_read_only
        return is_read_only or sync(self._intake(), is_hurried=is_hurried)

    def nudge(self, conversation: str, transcript: Path) -> str:
        from memsieve.capture.nudging import last_turn, nudge_after

        text = nudge_after(last_turn(transcript)) if self.settings.hook_nudge else ""
        return text if text and self.may_nudge(conversation) else ""

    def may_nudge(self, conversation: str) -> bool:
        from memsieve.capture.nudging import is_first_nudge

        return self.settings.hook_nudge and is_first_nudge(self._intake(), conversation)

    @property
    def lacks_a_model(self) -> bool:
        return bool(self._models.problems)

    def _at_prompt(self, listener: Listener, prompt: str) -> str:
        from memsieve.capture.formats.transcripts.wrappers import typed_by_user

        self._catch_up_sessions(0.5)
        _, typed = typed_by_user([prompt])
        return self._gate.brief_at_prompt(listener, typed)

    def _listener(self, client: str, conversation: str | None, session: str) -> Listener:
        loaded = Loaded(client, self._caller.worktree or self._caller.folder)
        return Listener(loaded, conversation, session)

    def leave_cognee(self) -> results.Doctor:
        """This process mirrors nothing afterwards."""
        return self._cognee.leave(self._caller)

    # Hooks on other machines

    def for_hook(self, scope: str | None) -> Self:
        if self._caller.key_name is None:
            raise ForbiddenError("a hook needs an API key, whose holder owns its conversations")
        return self.in_project(scope).briefed()

    def brief(self, request: hooks.BriefRequest) -> hooks.Brief:
        loaded = Loaded.described(request.client, request.loaded_files, request.loaded_words)
        listener = Listener(
            loaded, request.conversation, request.session, own_tokens=request.own_tokens
        )
        if request.prompt is None:
            text = self._gate.brief_at_start(listener, is_subagent=request.is_subagent)
        else:
            text = self._at_prompt(listener, request.prompt)
        with self._gate.reading() as reading:
            cited = reading.verdicts(_CITED.findall(text))
        # One that the text only warns of, or cuts short, is not handed over by this.
        quoted = [v for v in cited if v.passed and _spaced(v.text) in _spaced(text)]
        memories = [
            hooks.Briefed(memory_id=v.memory_id, text=v.text, at=v.created_at) for v in quoted
        ]
        return hooks.Brief(text=text, memories=memories)

    def receive_transcript(self, batch: "Batch") -> "Received":
        from memsieve.capture.transcripts.sending import receive

        received = receive(self._intake(), batch)
        if batch.reached and batch.reached.is_end:
            self.in_project(ALL_SCOPES).prune()
        return received

    # The hooks' warm process

    @property
    def warm_seconds(self) -> int:
        """None is kept for a read-only store, which may be a snapshot, or to hold on to Cognee."""
        is_unfit = self._firewall.store.engine.is_read_only or self.settings.cognee
        return 0 if is_unfit else self.settings.warm_seconds

    def load_embedder(self) -> None:
        self._models.embed(["warm"])

    def store_edition(self) -> tuple[int, int]:
        return self._firewall.store.edition()

    def finish_bookkeeping(self) -> None:
        self._firewall.store.do_postponed()

    # The same store, for another caller

    def as_guest(self) -> Self:
        return self._as(Caller("guest", Role.READER, DEMO_NAMESPACE, local=False, anonymous=True))

    def as_agent(self, name: str, namespace: str, folder: Path | None) -> Self:
        agent = self._as(callers.local_caller(name, Role.WRITER, namespace))
        return agent.in_folder(folder) if folder else agent

    def signed_in(self, token: str) -> Self:
        return self._as(sign_ins.resume(self._tenants, token))

    def in_project(self, scope: str | None) -> Self:
        return self._as(callers.in_project(self._caller, scope))

    def in_folder(self, folder: Path) -> Self:
        return self._as(callers.in_folder(self._tenants, self._caller, folder))

    def briefed(self) -> Self:
        return self._as(replace(self._caller, is_briefed=True))

    def without_project(self) -> Self:
        return self._as(replace(self._caller, must_name_scope=True))

    # The console

    def make_link(self, namespace: str) -> str:
        return sign_ins.make_link(self._tenants, self._caller, namespace)

    def sign_in_with_link(self, link: str) -> str:
        return sign_ins.with_link(self._tenants, link)

    def sign_in_with_key(self, key: str) -> str:
        return sign_ins.with_key(self._tenants, key)

    def sign_out(self, token: str) -> None:
        sign_ins.end(self._tenants, self._caller.namespace, token)

    def namespaces(self) -> list[str]:
        return keys.namespaces(self._tenants, self._caller)

    def keys_here(self) -> list[results.KeyInfo]:
        return keys.keys_here(self._tenants, self._caller)

    def agents(self) -> list[str]:
        return comparison.known_agents(self._gate, self.keys_here())

    def sample_task(self) -> tuple[str, str]:
        """With its scope."""
        from memsieve.upkeep.demo.run import SCOPE, TASK

        return TASK, SCOPE

    def compare(self, request: console.CompareRequest) -> console.Comparison:
        return comparison.compare(self._gate, request, self.keys_here)

    def find(self, request: console.FindRequest) -> console.Found:
        return memories.find(self._gate, request)

    def verdicts(self, ids: Collection[str]) -> dict[str, results.Verdict]:
        return activity.quoted(self._gate, ids)

    def excerpts_among(self, ids: Collection[str]) -> set[str]:
        with self._gate.reading() as reading:
            return reading.table(Browsing).excerpts_among(ids)

    def live_feed(self, request: PageRequest) -> results.Activity:
        with self._gate.reading() as reading:
            return activity.activity(reading, request, is_live=True)

    def neighbourhood(self, request: console.NeighbourhoodRequest) -> console.Neighbourhood:
        with self._gate.reading() as reading:
            return graph.neighbourhood(reading, request)

    def replay(self, request: console.ReplayRequest) -> console.Replay:
        with self._gate.reading() as reading:
            return sessions.replay(reading, request)

    def blocks(self, request: console.BlocksRequest) -> console.Blocks:
        with self._gate.reading() as reading:
            return activity.blocks(reading, request)


def _spaced(text: str) -> str:
    return " ".join(text.split())
