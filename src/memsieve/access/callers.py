"""Callers that need no key, and the project that a caller works in."""

import os
from dataclasses import replace
from pathlib import Path

from memsieve.domain.access import ALL_SCOPES, UNFILED_SCOPE, Caller, Role
from memsieve.domain.fields import Name, Request
from memsieve.firewall.tenants import Tenants
from memsieve.text.secrets import require_plain_names
from memsieve.worktree.scopes import find_repository


class _Names(Request):
    agent: Name
    namespace: Name
    scope: Name | None = None


def local_caller(name: str, role: Role, namespace: str) -> Caller:
    names = _Names.of(agent=name, namespace=namespace)
    require_plain_names(names.agent, names.namespace)
    return Caller(names.agent, role, names.namespace)


def in_folder(tenants: Tenants, caller: Caller, folder: Path) -> Caller:
    """Outside git, an agent's folder is a project of its own. The admin sees the whole store."""
    scope_of = tenants.gate(caller).scope_of
    caller = replace(caller, folder=Path(os.path.realpath(folder)))
    if repository := find_repository(folder):
        return replace(caller, project=scope_of(repository), worktree=repository.root)
    if caller.is_admin:
        return caller
    return replace(caller, project=scope_of(folder), worktree=None)


def in_project(caller: Caller, scope: str | None) -> Caller:
    """For a client that names its project itself, or none. That narrows, and never grants."""
    names = _Names.of(agent=caller.name, namespace=caller.namespace, scope=scope)
    if names.scope is None and caller.grants:
        return replace(caller, must_name_scope=len(caller.grants) > 1)
    project = None if names.scope == ALL_SCOPES else names.scope or UNFILED_SCOPE
    if project == caller.project:
        return caller
    return replace(caller, project=project, worktree=None, folder=None)
