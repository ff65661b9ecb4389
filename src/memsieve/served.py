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
from memsieve.domain.errors import ForbiddenError, InvalidInputError, NotFoundError
from memsieve.domain.requests import MemoryRequest, PageRequest, ScopeRequest
from memsieve.domain.settings import Settings
from memsieve.firewall.gate import Listener
from memsieve.sieve import Sieve, logging_reads
from memsieve.views import activity, comparison, graph, memories, overview, review, sessions
from memsieve.views.comparison import Comparison, StandIn, StandInRequest, hooked_clients
from memsieve.views.queries import Browsing
from memsieve.worktree.git import folder_of
from memsieve.worktree.instructions.loading import Loaded

if TYPE_CHECKING:
    from memsieve.capture.transcripts.sending import Batch, Received

# The last of each list item, since a memory's own text may cite others.
_CITED = re.compile(r"^- .*(?:\n .*)* \[(mem_\w+); ", re.MULTILINE)


@logging_reads()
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
        # One that the text only warns of, or cuts short, is not handed over by this.
        quoted = [v for v in self.cited_in(text) if v.passed and _spaced(v.text) in _spaced(text)]
        memories = [
            hooks.Briefed(memory_id=v.memory_id, text=v.text, at=v.created_at) for v in quoted
        ]
        return hooks.Brief(text=text, memories=memories)

    def cited_in(self, briefing: str) -> list[results.Verdict]:
        with self._gate.reading() as reading:
            return reading.verdicts([*dict.fromkeys(_CITED.findall(briefing))])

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

    def week(self, scope: str | None) -> overview.Overview:
        with self._gate.reading() as reading:
            return overview.overview(reading, ScopeRequest.of(scope=scope).scope)

    def waiting(self, scope: str | None, limit: int) -> review.Cases | None:
        """None unless the caller is an admin."""
        request = PageRequest.of(scope=scope, limit=limit)
        if not self._caller.is_admin:
            return None
        with self._gate.reading() as reading:
            return review.cases(reading, request)

    def checked_out(self, scope: str | None) -> dict[str, Path]:
        """The repository that each scope was last used in. No key is told of this machine's."""
        if not self._caller.is_operator:
            return {}
        with self._gate.reading() as reading:
            view = self._caller.reading(ScopeRequest.of(scope=scope).scope)
            places = dict.fromkeys(reading.table(Browsing).places(view))
        roots: dict[str, Path] = {}
        for name, root in places:
            if name not in roots and root not in roots.values() and folder_of(root):
                roots[name] = root
        return roots

    def check_checkout(self, scope: str) -> tuple[Path, results.CheckReport]:
        """As `memsieve check` does in its root."""
        from memsieve.check import check_paths

        if (root := self.checked_out(scope).get(scope)) is None:
            raise NotFoundError("no repository of that scope is known to you here")
        return root, check_paths([], root)

    def compare(self, request: console.CompareRequest, hook: str | None = None) -> Comparison:
        """Makes the agent's own calls: `pack`, or what the `hook` of that client calls."""
        if hook and request.as_of:
            raise InvalidInputError("a hook knows only the present; choose a pack, or no date")
        viewer = self._viewer(request.agent, request.scope, hook)
        scope = None if viewer.caller.project else request.scope
        pack = viewer.pack(request.query, scope=scope, as_of=request.as_of)
        if hook is None:
            verdicts = {verdict.memory_id: verdict for verdict in pack.audit.candidates}
            served = [verdicts[each] for each in pack.included]
            return Comparison(
                text=pack.pack_markdown, served=served, pack=pack, viewer=viewer.caller
            )
        text = viewer.briefed().brief_at_prompt(hooked_clients()[hook], None, "", request.query)
        return Comparison(text=text, served=viewer.cited_in(text), pack=pack, viewer=viewer.caller)

    def opening(self, agent: str | None, scope: str | None, hook: str) -> Comparison:
        """What that client's hook says as a conversation starts."""
        request = StandInRequest.of(agent=agent, scope=scope)
        viewer = self._viewer(request.agent, request.scope, hook)
        text = viewer.briefed().brief_at_start(hooked_clients()[hook], None, "")
        return Comparison(text=text, served=viewer.cited_in(text), pack=None, viewer=viewer.caller)

    def _viewer(self, agent: str | None, scope: str | None, hook: str | None) -> Self:
        if hook not in (None, *hooked_clients()):
            raise InvalidInputError(f"the clients with a hook are {', '.join(hooked_clients())}")
        caller = StandIn.of(self._caller, self._caller.key_name)
        if agent is not None:
            self._caller.require(Role.ADMIN, "view as another agent")
            caller = comparison.stand_in(self._gate, agent, self.keys_here())
        viewer = self._as(caller)
        # A hook always runs in a project, and so does the MCP server of an agent with no key.
        if hook and agent and not scope:
            with self._gate.reading() as reading:
                scope = reading.table(Browsing).last_project(agent)
        if not (hook or (agent and scope and caller.local)):
            return viewer
        if caller.local and not scope:
            raise InvalidInputError("choose the scope of the project that the hook runs in")
        root = self.checked_out(scope).get(scope) if caller.local and scope else None
        # The folder may have come to hold another project.
        there = viewer.in_folder(root) if root else viewer
        return there if root and there.caller.project == scope else viewer.in_project(scope)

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

    def conversations(self, request: console.FindRequest) -> sessions.Conversations:
        return sessions.conversations(self._gate, request)

    def turn_of(self, request: console.ReplayRequest, memory_id: str) -> int:
        with self._gate.reading() as reading:
            return sessions.turn_of(reading, request, MemoryRequest.of(memory_id=memory_id))

    def replay(self, request: console.ReplayRequest) -> console.Replay:
        with self._gate.reading() as reading:
            return sessions.replay(reading, request)

    def blocks(self, request: console.BlocksRequest) -> console.Blocks:
        with self._gate.reading() as reading:
            return activity.blocks(reading, request)


def _spaced(text: str) -> str:
    return " ".join(text.split())
