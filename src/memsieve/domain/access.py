"""Who is calling, and what that lets them see and do."""

from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum
from pathlib import Path

from memsieve.domain.errors import ForbiddenError, InvalidInputError

DEFAULT_NAMESPACE = "default"
DEMO_NAMESPACE = "demo"
DEFAULT_SCOPE = "default"
UNFILED_SCOPE = "unfiled"
"""What remote clients that name no project share. Unlike `default`, no project reads it."""
ALL_SCOPES = "*"
LOCAL_ADMIN = "admin"
LINK_LIFE = timedelta(hours=1)
SIGN_IN_LIFE = timedelta(days=7)


class Role(StrEnum):
    """What a caller may do. Each includes the one before."""

    READER = "reader"
    WRITER = "writer"
    ADMIN = "admin"


def require_own_name(name: str, role: Role) -> None:
    """Feedback and the activity feed know a caller by its name alone."""
    if name == LOCAL_ADMIN and role is not Role.ADMIN:
        raise InvalidInputError(f"the name {LOCAL_ADMIN!r} is for admins; choose another")


@dataclass(frozen=True, slots=True)
class View:
    """The part of a namespace that a read covers. None sets no limit."""

    scopes: tuple[str, ...] | None = None
    agent: str | None = None
    holder: str | None = None
    """The name of the key whose private conversations it covers. No key's name is empty."""
    person: str | None = None
    """Only this person's memories and the shared ones. No person's id is empty."""

    def only(self, *scopes: str) -> "View":
        return replace(self, scopes=scopes)

    def covers(self, scope: str, agents: tuple[str, ...] = ()) -> bool:
        in_scope = self.scopes is None or scope in self.scopes
        return in_scope and (self.agent is None or not agents or self.agent in agents)


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    role: Role
    namespace: str = DEFAULT_NAMESPACE
    grants: tuple[str, ...] = ()
    project: str | None = None
    """The scope of the repository or folder that the caller works in."""
    worktree: Path | None = None
    """That repository's root, when it is on this machine."""
    local: bool = True
    anonymous: bool = False
    is_briefed: bool = False
    """It is passed the text of what a pack or an audit serves, and no other in any result."""
    must_name_scope: bool = False
    """Its client may be at work on any project, so a write has to say which."""
    folder: Path | None = None
    """Where on this machine it works, which may be deep in the worktree."""
    is_erasing: bool = False
    """An erasure has to reach private conversations too."""
    person: str | None = None
    """Whom this call is for. Other people's memories do not exist for it."""

    def __post_init__(self) -> None:
        require_own_name(self.name, self.role)

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN

    @property
    def is_operator(self) -> bool:
        """The local admin, who looks after every namespace."""
        return self.is_admin and self.local

    @property
    def lacks_project(self) -> bool:
        return self.must_name_scope and not self.grants

    @property
    def view(self) -> View:
        """Everything that the caller may see."""
        if self.is_operator or (self.is_admin and self.is_erasing):
            return View(person=self.person)
        holder = self.key_name or ""
        if self.is_admin:
            return View(holder=holder, person=self.person)
        return View(self.grants or None, self.name, holder, self.person)

    @property
    def key_name(self) -> str | None:
        """None for a caller that has shown no key, whatever it is called."""
        return None if self.local or self.anonymous else self.name

    def may_see_deeds_of(self, agent: str) -> bool:
        """Its notes, and what it was handed. A guest is nobody, even if a key has its name."""
        return self.is_admin or (agent == self.name and not self.anonymous)

    def reading(self, scope: str | None) -> View:
        """What a read covers when it names `scope`, or names none."""
        if scope is not None:
            return self.view.only(self._granted(scope))
        if self.project is None:
            return self.view
        scopes = {self._granted(self.project), *filter(self.view.covers, [DEFAULT_SCOPE])}
        return self.view.only(*sorted(scopes))

    def writing(self, scope: str | None) -> str:
        """The scope that a write goes to when it names `scope`, or names none."""
        self.require(Role.WRITER, "write")
        if self.must_name_scope and not scope:
            choice = f"one of {', '.join(self.grants)}" if self.grants else "its folder's full path"
            raise InvalidInputError(
                f"scope: nothing was stored, because the project is not known. Name it ({choice}),"
                f" or give `{DEFAULT_SCOPE}` for what every project should be told"
            )
        only_grant = self.grants[0] if len(self.grants) == 1 else None
        return self._granted(scope or self.project or only_grant or DEFAULT_SCOPE)

    def require(self, role: Role, action: str) -> None:
        if self.role not in (role, Role.ADMIN):
            raise ForbiddenError(f"it takes the {role} role to {action}, and yours is {self.role}")

    def _granted(self, scope: str) -> str:
        if not self.view.covers(scope):
            raise ForbiddenError(
                f"that scope is not granted to you; name one of: {', '.join(self.grants)}"
            )
        return scope
