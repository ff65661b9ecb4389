"""Takes over an export's catalog and impact runs, screened like any catalog's text."""

from dataclasses import replace

from memsieve.capture.job import Job
from memsieve.domain.catalog import Extract
from memsieve.domain.impact import Run
from memsieve.impact.cleaning import Cleaner
from memsieve.impact.tables.catalog import CatalogTables
from memsieve.impact.tables.runs import ImpactRuns
from memsieve.text.secrets import require_plain_names
from memsieve.upkeep.exports.admin_lines import CatalogLine


class CatalogImport:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._sources: dict[str, Extract] = {}
        with job.gate.reading() as reading:
            self._known = {
                each.id for each in reading.table(CatalogTables).headings() if each.described
            }

    def add_part(self, line: CatalogLine) -> None:
        source = self._sources.setdefault(line.origin, Extract(line.origin, "export"))
        source.assets += line.assets
        source.inputs += line.inputs
        source.uses += line.uses
        if line.is_last:
            self._store(Cleaner(self._job.intake).extract(self._sources.pop(line.origin)))

    def add_run(self, given: Run) -> None:
        run = _cleaned(given, self._job.request.scope, Cleaner(self._job.intake))
        with self._job.intake.writing() as writing:
            runs = writing.table(ImpactRuns)
            if (stored := runs.get(run.id)) is None:
                runs.add(run)
            if run.decided_at and not (stored and stored.decided_at):
                runs.decide(run)
                if run.document_url:
                    runs.set_document(run.id, run.document_url)

    def _store(self, source: Extract) -> None:
        """What this store has been told itself may be newer, so that stands."""
        source.assets = [each for each in source.assets if each.id not in self._known]
        source.inputs = [each for each in source.inputs if each.asset not in self._known]
        source.uses = [each for each in source.uses if each.asset not in self._known]
        with self._job.intake.writing() as writing:
            is_new = source.origin not in writing.table(CatalogTables).digests()
            if is_new and (source.assets or source.inputs or source.uses):
                writing.table(CatalogTables).put(source, "")
                writing.log("catalog")


def _cleaned(run: Run, scope: str | None, clean: Cleaner) -> Run:
    require_plain_names(run.id, run.memory_id, run.catalog_version)

    def names(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(clean.name, texts))

    return replace(
        run,
        scope=clean.name(scope or run.scope),
        requested_by=clean.name(run.requested_by),
        decided_by=run.decided_by and clean.name(run.decided_by),
        target=clean.asset(run.target),
        column=clean.name(run.column),
        new_name=run.new_name and clean.name(run.new_name),
        old_type=run.old_type and clean.line(run.old_type),
        new_type=run.new_type and clean.line(run.new_type),
        classifier=clean.name(run.classifier),
        document_url=run.document_url and clean.name(run.document_url),
        documents=tuple((clean.name(urn), clean.line(title)) for urn, title in run.documents),
        warnings=tuple(map(clean.line, run.warnings)),
        findings=tuple(
            replace(
                each,
                asset=clean.asset(each.asset),
                path=names(each.path),
                parents=names(each.parents),
                columns=names(each.columns),
                causes=names(each.causes),
            )
            for each in run.findings
        ),
    )
