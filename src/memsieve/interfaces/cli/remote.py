"""The calls of `Sieve` that someone whose hooks use a server needs, made to that server."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from memsieve import results
from memsieve.clients.hooked import hooked_clients
from memsieve.domain.access import ALL_SCOPES, DEFAULT_NAMESPACE
from memsieve.files import find_home
from memsieve.interfaces.hooks.server import Server
from memsieve.interfaces.hooks.uploads import Uploads


class HookedServer:
    def __init__(self, url: str) -> None:
        self._server, self._home = Server(url), find_home(None)
        self._uploads = Uploads(self._server, self._home)
        self._project = self._server.scope(Path.cwd())
        self.url = self._server.url

    def status(self, *, scope: str | None) -> results.HookStatus:
        week = self._server.get("/status", scope=self._scope(scope))
        hooks = hooked_clients(Path.cwd(), self._home, DEFAULT_NAMESPACE)
        here = {"hooks": hooks, "unsent": len(self._uploads.waiting())}
        return results.HookStatus.model_validate(week | here)

    def memory(self, memory_id: str, **options: Any) -> results.Story:
        story = self._server.get(f"/memories/{quote(memory_id, '')}", **options)
        return results.Story.model_validate(story)

    def sessions(self, *, scope: str | None, **options: Any) -> results.SessionPage:
        page = self._server.get("/sessions", scope=self._scope(scope), **options)
        return results.SessionPage.model_validate(page)

    def timeline(self, session_id: str, *, scope: str | None, **options: Any) -> results.Timeline:
        path = f"/sessions/{quote(session_id, '')}/timeline"
        timeline = self._server.get(path, scope=self._scope(scope), **options)
        return results.Timeline.model_validate(timeline)

    def share_session(self, session_id: str, **options: Any) -> results.SessionInfo:
        return results.SessionInfo.model_validate(self._change("share", session_id, **options))

    def delete_session(self, session_id: str, **options: Any) -> results.SessionDeletion:
        return results.SessionDeletion.model_validate(self._change("delete", session_id, **options))

    def send_transcripts(self, paths: Iterable[Path], *, shared: bool) -> results.Imported:
        for path in paths:
            self._uploads.add(path, self._project, shared=shared)
        return self._uploads.send()

    def _change(self, verb: str, session_id: str, scope: str | None, **options: object) -> Any:
        body = {"session_id": session_id, "scope": self._scope(scope), **options}
        return self._server.post(f"/sessions/{verb}", **body)

    def _scope(self, named: str | None) -> str | None:
        return named or (None if self._project == ALL_SCOPES else self._project)
