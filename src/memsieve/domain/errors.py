"""The errors that Memsieve raises on purpose. Messages name the cause and quote no memory."""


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


class ErasedPersonError(ForbiddenError):
    """The write is for a person who has been erased. Nothing was stored."""


class NotFoundError(MemsieveError, LookupError):
    """There is no such thing, or the caller may not see it."""


class ConflictError(MemsieveError):
    """The request clashes with something already stored."""


class StoreError(MemsieveError):
    """The store cannot be opened, read or written."""


class ModelUnavailableError(MemsieveError):
    """A model cannot be downloaded, loaded or reached."""


class ServerError(MemsieveError):
    """A team's server cannot be reached, or cannot work just now."""


class DataHubError(MemsieveError):
    """DataHub cannot be reached, or refused a call."""


BY_NAME: dict[str, type[MemsieveError]] = {
    name: kind for name, kind in vars().items() if isinstance(kind, type)
}
"""A server names its error, so that a client can raise the same."""
