"""Fetches model files from the Hugging Face hub, pinned by revision and checksum."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path

from memsieve.domain.errors import ModelUnavailableError

log = logging.getLogger(__name__)

_REACH_SECONDS = 8


@dataclass(frozen=True, slots=True)
class HubFile:
    repository: str
    revision: str
    name: str
    sha256: str

    def fetch(self, folder: Path | None = None) -> Path:
        """The file from `folder` if one is given, else from the hub's cache, else downloaded."""
        if folder is not None:
            path = folder / self.name
            if not self._is_intact(path):
                raise ModelUnavailableError(f"{path} is missing, or is not {self._label}")
            return path
        cached = self._cached_path()
        if self._is_intact(cached):
            return cached
        path = self._download(replace=cached.exists())
        if not self._is_intact(path):
            raise ModelUnavailableError(f"the download of {self._label} has the wrong checksum")
        return path

    @property
    def _label(self) -> str:
        return f"{self.name} of {self.repository}"

    def _cached_path(self) -> Path:
        # Importing huggingface_hub takes longer than loading the model, so its documented cache
        # layout is tried first. A wrong guess only costs that import.
        cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        home = os.environ.get("HF_HOME") or Path(cache, "huggingface")
        hub = Path(os.environ.get("HF_HUB_CACHE") or Path(home, "hub")).expanduser()
        folder = "models--" + self.repository.replace("/", "--")
        return hub / folder / "snapshots" / self.revision / self.name

    def _is_intact(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except OSError:
            return False

    def _download(self, *, replace: bool) -> Path:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
        from huggingface_hub.errors import OfflineModeIsEnabled

        log.info("Downloading %s.", self._label)
        try:
            # The download retries for half a minute, which every command would pay when offline.
            url = hf_hub_url(self.repository, self.name, revision=self.revision)
            get_hf_file_metadata(url, timeout=_REACH_SECONDS)
            return Path(
                hf_hub_download(
                    self.repository, self.name, revision=self.revision, force_download=replace
                )
            )
        except OfflineModeIsEnabled:  # as in a hook, which leaves that to a background job
            raise ModelUnavailableError("it has not been downloaded yet") from None
        except Exception as error:  # network, disk and hub errors share no base class
            raise ModelUnavailableError(
                f"{self._label} could not be downloaded ({type(error).__name__})"
            ) from error
