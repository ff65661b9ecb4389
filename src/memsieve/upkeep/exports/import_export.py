"""Imports an export: its memories, and then its catalog, tombstones, erasures and ledger.

What keeps text out comes last, since the export's own texts are those that it has left standing.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from memsieve.capture.job import Job
from memsieve.domain.access import Role
from memsieve.domain.errors import InvalidInputError
from memsieve.erasure.certificate.keyring import trust
from memsieve.erasure.certificate.table import Signers
from memsieve.erasure.request_tables import Dismissal, Dismissals, Subject
from memsieve.firewall.upkeep_door import Suppression, Transaction, UpkeepDoor, delete_again
from memsieve.store.erasures import Mark, Spans, Tallies
from memsieve.store.sources import EVERY_SCOPE
from memsieve.store.store import Tables
from memsieve.upkeep.erasing_again import Redactions, gone_ids, remove_again, under_erased_ids
from memsieve.upkeep.exports import admin_lines as admin
from memsieve.upkeep.exports.archive import Line, Start, texts_in
from memsieve.upkeep.exports.import_catalog import CatalogImport
from memsieve.upkeep.exports.import_ledger import continue_ledger, require_readable
from memsieve.upkeep.exports.import_memories import MemoryImport

_SAYS_NOTHING = (
    "this export does not say what was forgotten or erased, so importing the original files may "
    "bring that back; an admin's export, made with this version, does"
)
_STILL_HERE = (
    "{} text(s) that this store had already may be of a person whom the export's store erased; "
    "`memsieve erase` them here too"
)


def import_export(door: UpkeepDoor, job: Job, path: Path) -> None:
    door.caller.require(Role.ADMIN, "restore an export")
    others = _AdminImport(door, job, path)
    MemoryImport(door, job, path).run(others.take)
    others.finish()


class _AdminImport:
    def __init__(self, door: UpkeepDoor, job: Job, path: Path) -> None:
        self._door, self._job, self._path = door, job, path
        self._catalog = CatalogImport(job)
        self._keeping_out: list[Line] = []
        self._texts: set[int] = set()

    def take(self, line: Line) -> None:
        """Is shown every line."""
        self._texts.update(map(hash, texts_in(line.model_dump())))
        match line:
            case Start():
                self.finish()
                self._start(line)
            case admin.CatalogLine():
                self._catalog.add_part(line)
            case admin.RunLine():
                self._catalog.add_run(line.run)
            case _ if isinstance(line, admin.AdminLine):
                require_readable(line)
                self._keeping_out.append(line)

    def finish(self) -> None:
        lines, self._keeping_out = self._keeping_out, []
        if not lines:
            return
        job, door, intake = self._job, self._door, self._job.intake
        with door.writing(intake.generation) as txn:
            tables = txn.tables
            for line in lines:
                if isinstance(line, admin.TombstonesLine):
                    scope = intake.name(job.request.scope or line.scope) if line.scope else None
                    self._bury(tables, scope or EVERY_SCOPE, line)
            has_new_marks = _add_erasures(tables, lines)
            self._erase_again(txn, has_new_marks=has_new_marks)
            public_keys = self._continue_ledger(tables, lines)
            if job.request.dry_run:
                return
            for remark in trust(door.settings, public_keys):
                job.tally.warn(self._path, remark)
            intake.renew(tables.erasures.generation())
        if tables.has_lost_text:
            is_purged = door.store.purge(door.caller.namespace)
            if not is_purged or (door.mirror and door.mirror.purge(door.caller.namespace)):
                job.tally.warn(self._path, "a copy of what was removed is left; run `doctor`")

    def _start(self, line: Start) -> None:
        if not line.keys:
            self._job.tally.warn(self._path, _SAYS_NOTHING)
            return
        with self._door.writing() as txn:
            for key in line.keys:
                txn.tables.sources.inherit(bytes.fromhex(key))

    @staticmethod
    def _bury(tables: Tables, scope: str, line: admin.TombstonesLine) -> None:
        """One that is here already may have been unbound since."""
        new = {*line.fingerprints} - tables.sources.buried(scope, line.fingerprints)
        tables.sources.bury(scope, new, binding=line.binding)

    def _erase_again(self, txn: Transaction, *, has_new_marks: bool) -> None:
        """For a store that has an earlier export. It repeats only what this one shows was done."""
        tables, tally = txn.tables, self._job.tally
        if removed := delete_again(txn) + remove_again(txn, gone_ids(tables)):
            tally.warn(self._path, f"{removed} stored memories go: they were erased or forgotten")
        if not has_new_marks:
            return
        suppression = Suppression(tables, for_restore=True)
        others = Redactions.of(tables, suppression).only(
            lambda c, _: hash(c.text) not in self._texts
        )
        if certain := others.only(lambda _, new: hash(new) in self._texts):
            certain.apply(self._door, txn)
            tally.warn(self._path, f"{len(certain)} stored texts are redacted as they are in it")
        records = {m for m in under_erased_ids(tables, suppression) if hash(m) not in self._texts}
        doubtful = others.only(
            lambda c, new: hash(new) not in self._texts and c.owner not in records
        )
        if count := len(doubtful) + len(records):
            tally.problems.append(f"{self._path}: {_STILL_HERE.format(count)}")

    def _continue_ledger(self, tables: Tables, lines: list[Line]) -> str:
        certificates = [line for line in lines if isinstance(line, admin.CertificateLine)]
        pem = "".join(line.pem for line in lines if isinstance(line, admin.PublicKeysLine))
        try:
            if certificates and not self._door.caller.local:
                raise InvalidInputError("only the local admin can import its certificates")
            public_keys = continue_ledger(tables, certificates, pem)
        except InvalidInputError as error:
            self._job.tally.problems.append(f"{self._path}: {error}")
            return ""
        if public_keys not in (signer := tables.own(Signers).signer()).public_keys:
            listed = replace(signer, public_keys=signer.public_keys + public_keys)
            tables.own(Signers).replace_signer(signer, listed)
        return public_keys


def _add_erasures(tables: Tables, lines: list[Line]) -> bool:
    """Returns whether any mark was new."""
    erasures = tables.erasures
    known = set(erasures.keys())
    present = {(mark.erasure_id, mark.kind, mark.digest) for mark in erasures.marks(*Mark)}
    new: dict[tuple[str, Mark], dict[str, Spans]] = defaultdict(dict)
    for line in lines:
        match line:
            case admin.ErasureLine(erasure_id=each):
                if each not in known:
                    known.add(each)
                    tallies = line.uncertified or Tallies(0, 0, 0, 0, ())
                    erasures.add(each, line.at, bytes.fromhex(line.key), tallies)
                    erasures.mark_certified([] if line.uncertified else [each])
                if line.lifted:
                    erasures.lift({each} - erasures.lifted())
            case admin.MarksLine(erasure_id=each, kind=kind) if each in known:
                for digest, spans in line.marks.items():
                    if (each, kind, digest) not in present:
                        new[each, kind][digest] = spans
            case admin.DismissalLine():
                subject = Subject(line.name, line.person)
                tables.own(Dismissals).add(Dismissal(subject, line.place, line.texts))
    for (each, kind), marks in new.items():
        erasures.mark(each, kind, marks)
        erasures.note_change(each)
    return bool(new)
