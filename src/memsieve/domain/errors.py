"""Every error that Memsieve raises on purpose. Messages name the cause and quote no memory."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memsieve.domain.erasure import Erasure


class MemsieveError(Exception):
    """The base of all Memsieve errors."""


class InvalidInputError(MemsieveError, ValueError):
    """The request is malformed or over a limit. Nothing was changed."""


class MismatchError(InvalidInputError):
    """An erasure's name and `person` id seem to be two people's. The message may name one."""


class AuthenticationError(MemsieveError):
    """The API key is missing, unknown or revoked."""


class ForbiddenError(MemsieveError):
    """The caller's role or scopes do not allow this."""


class NotFoundError(MemsieveError, LookupError):
    """There is no such thing, or the caller may not see it."""


class ConflictError(MemsieveError):
    """The request clashes with something already stored."""


class PlanChangedError(ConflictError):
    """An erasure would not do what its preview showed, so it changed nothing."""

    def __init__(self, preview: "Erasure") -> None:
        super().__init__(preview)
        self.preview = preview
        """What it would do now. Erasing again carries this out."""

    def __str__(self) -> str:
        return "the plan is no longer the one that was previewed, so nothing was erased"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


class StoreError(MemsieveError):
    """The store cannot be opened, read or written."""


class ModelUnavailableError(MemsieveError):
    """A model cannot be downloaded, loaded or reached."""
