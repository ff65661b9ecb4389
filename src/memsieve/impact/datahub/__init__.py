"""A live DataHub, through its own SDK, which is imported on first use."""

import logging
import os
import warnings
from importlib.util import find_spec
from typing import TYPE_CHECKING

from memsieve.domain.errors import DataHubError
from memsieve.domain.providers import DataHubSettings

if TYPE_CHECKING:
    from memsieve.impact.datahub.server import DataHub


def open_datahub(settings: DataHubSettings) -> "DataHub":
    """Contacts nothing."""
    if find_spec("datahub_agent_context") is None:
        raise DataHubError("DataHub needs Memsieve's `datahub` extra")
    # The SDK reads this once, as it is imported.
    os.environ["DATAHUB_TELEMETRY_ENABLED"] = "false"
    # Its log lines quote requests and replies. Each failure that matters is raised.
    for name in ("datahub", "datahub_agent_context"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The new datahub SDK")
        from memsieve.impact.datahub.server import DataHub

    return DataHub(settings)
