"""The `Sieve` calls for imports, exports and rules."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from memsieve.domain import requests, results
from memsieve.firewall import (
    browse,
)
from memsieve.firewall.gate import Firewall
from memsieve.firewall.handover import recording_export
from memsieve.sieve.base import Calls, Place, When, checked_scope

_Counted = TypeVar("_Counted", results.Ingested, results.Imported)


class CaptureCalls(Calls):
    def ingest(
        self, session: Mapping[str, Any], *, scope: str | None = None, records: bool = False
    ) -> results.Ingested:
        from memsieve.capture.ingest import ingest

        request = requests.IngestRequest.of(session=session, scope=scope, records=records)
        return self._counting_redactions(lambda firewall: ingest(firewall, request))

    def import_paths(
        self,
        *paths: Place,
        scope: str | None = None,
        at: When | None = None,
        source: str | None = None,
        format: str | None = None,  # noqa: A002
        dry_run: bool = False,
        progress: Callable[[Path, int, int], None] | None = None,
    ) -> results.Imported:
        """Imports instruction files, transcripts and exports, or the folders that hold them."""
        from memsieve.capture.importer import import_paths
        from memsieve.operations.import_export import import_export

        request = requests.ImportRequest.of(
            scope=scope, at=at, source=source, format=format, dry_run=dry_run
        )
        files = [Path(path) for path in paths]
        return self._counting_redactions(
            lambda f: import_paths(f, files, request, progress, import_export)
        )

    def export(self, *, scope: str | None = None) -> Iterator[str]:
        """JSON Lines, each without its line break, that `import_paths` restores."""
        from memsieve.operations.export import export_lines

        return recording_export(self._firewall, export_lines(self._firewall, checked_scope(scope)))

    def improve(self, *, scope: str | None = None) -> results.Improved:
        """Distils recurring lessons into rules."""
        from memsieve.capture.rules import improve

        return improve(self._firewall, checked_scope(scope))

    def write_rules(self, path: Place, *, scope: str | None = None) -> results.Rules:
        """Keeps the rules in a marked section of a file such as AGENTS.md."""
        from memsieve.capture.rules_section import note_written, write_section

        found = browse.shareable_rules(self._firewall, checked_scope(scope))
        write_section(Path(path), found.rules[::-1])
        note_written(self._firewall, Path(path), found.rules)
        return found

    def _counting_redactions(self, write: Callable[[Firewall], _Counted]) -> _Counted:
        firewall = self._firewall.watched()
        result = write(firewall)
        return result.model_copy(update={"redacted": firewall.watch and firewall.watch.redacted})
