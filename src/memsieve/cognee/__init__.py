"""Cognee, as a package in this process or as a REST server."""

from pathlib import Path

from memsieve.cognee.client import Cognee
from memsieve.domain.cognee import CogneeSettings


def open_cognee(settings: CogneeSettings, home: Path) -> Cognee:
    """Neither connects nor imports Cognee: the first call does."""
    if settings.mode == "sdk":
        from memsieve.cognee.sdk import SdkCognee

        return SdkCognee(settings, home)
    from memsieve.cognee.rest import RestCognee

    return RestCognee(settings)
