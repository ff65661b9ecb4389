"""Which scope a repository uses: the one that it had before its remote or folder was renamed."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from pathlib import Path

from memsieve.firewall.core import Firewall
from memsieve.store.checkouts import Checkout, Checkouts
from memsieve.store.store import Tables
from memsieve.worktree.git import checkout_around
from memsieve.worktree.identity import Identity, identify, is_at, may_share_history, root_commits
from memsieve.worktree.scopes import Repository, folder_scope, is_remote, other_names

_LONGEST_STEM = 190


def scope_of(firewall: Firewall, where: Repository | Path) -> str:
    """Notes what has changed, without waiting for the store. A path is a folder outside git."""
    if isinstance(where, Path):
        return _scope_of_folder(firewall, where)
    if where.is_chosen:
        return where.scope
    store, namespace = firewall.store, firewall.caller.namespace
    identity = identify(where.git_dir)
    with store.read(namespace) as tables:
        table = tables.own(Checkouts)
        for known in table.of([identity.id])[:1] if identity else ():
            is_same = (known.name, known.path) == (where.scope, _storable(where.git_dir))
            if is_same and table.is_used(known.scope):
                return known.scope
    suppression = firewall.suppression()
    with store.read(namespace) as tables:
        arrival = _Arrival(tables.own(Checkouts), where, identity, suppression.name)
        scope = arrival.scope()
        news = list(arrival.news(scope))

    def note(tables: Tables) -> None:
        if tables.erasures.generation() == suppression.generation:
            for checkout in news:
                tables.own(Checkouts).put(checkout)

    if news:
        store.write_soon(namespace, note)
    return scope


def scopes_passed_over(firewall: Firewall, repository: Repository) -> list[str]:
    """Scopes with memories that may be this repository's, and that it does not use."""
    own, stand_in = scope_of(firewall, repository), firewall.suppression().name
    identity = identify(repository.git_dir)
    names = [stand_in(name) for name in (repository.scope, *other_names(repository))]
    with firewall.store.read(firewall.caller.namespace) as tables:
        table = tables.own(Checkouts)
        related = table.of([identity.id, *identity.forebears.split()]) if identity else []
        related += [checkout for name in names for checkout in table.named(name)]
        scopes = [*(checkout.scope for checkout in related), *names]
        scopes += table.scopes_written_from(stand_in(_storable(repository.root)))
        return [scope for scope in dict.fromkeys(scopes) if scope != own and table.is_used(scope)]


def _scope_of_folder(firewall: Firewall, folder: Path) -> str:
    name = firewall.suppression().name(folder_scope(folder))
    if checkout_around(Path(os.path.realpath(folder))):
        return name
    with firewall.store.read(firewall.caller.namespace) as tables:
        return _first_free(name, {each.scope for each in tables.own(Checkouts).named(name)})


def _first_free(name: str, taken: set[str]) -> str:
    numbered = (f"{name[:_LONGEST_STEM]}+{number}" for number in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name


def _storable(path: Path) -> str:
    return str(path).encode(errors="replace").decode()


class _Arrival:
    """A checkout that is new, renamed or moved, or whose scope is still empty."""

    def __init__(
        self,
        table: Checkouts,
        repository: Repository,
        identity: Identity | None,
        stand_in: Callable[[str], str],
    ) -> None:
        self._table, self._git_dir = table, repository.git_dir
        self._name, self._path = stand_in(repository.scope), stand_in(_storable(self._git_dir))
        self._id, self._how = (identity.id, identity.how) if identity else ("", "")
        self._own = table.of([self._id])
        forebears = identity.forebears.split() if identity else []
        self._forebears = [row for each in forebears for row in table.of([each])[:1]]
        self._last = next(iter(self._own + self._forebears), None)

    def scope(self) -> str:
        last, by_name = self._last, self._scope_of_name()
        if last is None:
            return by_name
        if last.name == self._name:
            return last.scope if self._table.is_used(last.scope) else by_name
        has_its_own = is_remote(self._name) and self._table.is_used(by_name)
        if has_its_own or not self._table.is_used(last.scope) or not self._may_take_along(last):
            return by_name
        return last.scope

    def news(self, scope: str) -> Iterator[Checkout]:
        if not self._id:
            return
        now = Checkout(self._id, self._name, scope, self._path, datetime.now(UTC))
        now = replace(now, since=next((e.since for e in self._own if e.scope == scope), now.since))
        last = self._own[0] if self._own else None
        is_back = is_remote(self._name) and any(each.name == self._name for each in self._own)
        if last and last.scope == scope and is_remote(last.name) and not is_back:
            yield replace(last, is_current=False, roots=self._roots)
        if now != last:
            yield now

    def _scope_of_name(self) -> str:
        named = self._table.named(self._name)
        own = [each.scope for each in named if each.id == self._id]
        others = [each for each in named if each.id != self._id]
        if not is_remote(self._name):
            return own[0] if own else _first_free(self._name, {each.scope for each in others})
        # A name that one project has left may since have been given to another.
        taken = {
            each.scope
            for each in others
            if each.roots is not None and not may_share_history(each.roots, self._roots)
        }
        shared = [each.scope for each in others if each.is_current or each.roots is not None]
        free = _first_free(self._name, taken)
        scopes = dict.fromkeys([*own, *(each for each in shared if each not in taken), free])
        return next(filter(self._table.is_used, scopes), free)

    def _may_take_along(self, last: Checkout) -> bool:
        """Not if it may be a fork, or a template's instance, of a project that stays behind."""
        is_own = last.id == self._id
        if is_own and not is_remote(last.name):
            return True
        if not is_own and self._how != "moved":
            return False
        if self._how == "copied" and any(each.scope == last.scope for each in self._forebears):
            return False
        others = [each for each in self._table.using(last.scope) if each.id != self._id]
        gone_elsewhere = any(e.name == last.name and e.roots is not None for e in others)
        elders = (e for e in others if e.is_current and (e.since < last.since or not is_own))
        return not gone_elsewhere and not any(is_at(each.id, each.path) for each in elders)

    @cached_property
    def _roots(self) -> str:
        return root_commits(self._git_dir)
