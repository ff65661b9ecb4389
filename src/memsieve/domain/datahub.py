"""What the self-test finds of a live DataHub."""

from memsieve.domain.results import Result


class DataHubStep(Result):
    """One call that was tried on DataHub."""

    name: str
    passed: bool
    detail: str


class DataHubCheck(Result):
    """Whether each call on DataHub works."""

    passed: bool
    steps: list[DataHubStep]
