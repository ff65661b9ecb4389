"""Shares a conversation that was captured with a key, or makes it private again."""

from dataclasses import replace

from memsieve.domain.access import Role
from memsieve.domain.errors import ForbiddenError, InvalidInputError
from memsieve.domain.memory import Session
from memsieve.firewall.intake import Intake


def share(intake: Intake, session: Session, *, is_shared: bool) -> Session:
    """An admin may hide what someone has shared, but only its owner shares it."""
    caller = intake.caller
    caller.require(Role.WRITER, "share a conversation")
    if session.owner is None:
        raise InvalidInputError("that session has no owner, so all of its scope may see it")
    if session.owner != caller.key_name and (is_shared or not caller.is_admin):
        raise ForbiddenError(f"that conversation is {session.owner}'s to share")
    with intake.writing() as writing:
        writing.set_private(session, not is_shared)
        writing.log("share_session" if is_shared else "unshare_session")
    return replace(session, is_private=not is_shared)
