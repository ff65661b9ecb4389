"""`memsieve check`: lint a repository's instruction files, with no store and no set-up."""

from memsieve.check.conflicts import judge_conflicts
from memsieve.check.run import check_paths
from memsieve.check.sarif import to_sarif

__all__ = ["check_paths", "judge_conflicts", "to_sarif"]
