"""`memsieve check`: lint a repository's instruction files, with no store and no set-up."""

from memsieve.check.annotations import to_annotations
from memsieve.check.run import check_paths
from memsieve.check.sarif import to_sarif
from memsieve.check.settings import Options

__all__ = ["Options", "check_paths", "to_annotations", "to_sarif"]
