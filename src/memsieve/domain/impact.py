"""What callers ask about the catalog and a schema change, and what they get back."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from memsieve.domain.catalog import EVERY_COLUMN, Asset, AssetKind
from memsieve.domain.fields import Count, Name, Note, Request
from memsieve.domain.results import Result

UNASSIGNED = "Unassigned"
RULES = "rules"
COMPARED = "compared"
"""The catalog version of a run that comparing two builds has found."""


class ChangeKind(StrEnum):
    """What is done to a column."""

    DROP = "drop"
    RENAME = "rename"
    MODIFY = "modify"
    ADD = "add"


REMOVALS = (ChangeKind.DROP, ChangeKind.RENAME)
"""The changes after which the column's name is gone."""


class Effect(StrEnum):
    """From the worst to the least certain."""

    BREAKS = "breaks"
    BLOCKED = "blocked"
    LOSES_COLUMN = "loses_column"
    DEPENDS = "depends"
    UNKNOWN = "unknown"


class Severity(StrEnum):
    """P0 is the worst, and sorts first."""

    P0 = "P0"
    P1 = "P1"
    P2 = "P2"
    P3 = "P3"


class RiskFactor(StrEnum):
    """Why a change is as severe as it is."""

    SCHEMA_VALIDATION = "schema_validation"
    """An existing column changes, or a new one does harm."""
    DOWNSTREAM_BREAKAGE = "downstream_breakage"
    """An asset is known to be harmed."""
    REPORTING_DISRUPTION = "reporting_disruption"
    """A report is harmed, or may be."""
    UNOWNED_DEPENDENCIES = "unowned_dependencies"
    """A harmed asset has no owner."""
    GOVERNANCE_REVIEW = "governance_review"
    """The column or its table has a label such as PII."""
    PRIOR_INCIDENT_PATTERN = "prior_incident_pattern"
    """An earlier incident was recalled."""


class RunStatus(StrEnum):
    """Where a run stands."""

    AWAITING_APPROVAL = "awaiting_approval"
    APPROVED = "approved"
    REJECTED = "rejected"
    EXPIRED = "expired"
    OUTDATED = "outdated"
    """The catalog has changed since the analysis."""
    NOT_SAVED = "not_saved"
    """A guest's analysis, or one of files that was not saved. It cannot be read again."""


@dataclass(frozen=True, slots=True)
class Finding:
    """What a change does to one asset."""

    asset: Asset
    effect: Effect
    path: tuple[str, ...]
    parents: tuple[str, ...]
    columns: tuple[str, ...]
    causes: tuple[str, ...]
    """Each is a way of using the column, a basis of lineage, or one of the trace's own."""
    aside: bool = False
    """A chart or dashboard beyond the last column lineage."""


@dataclass(frozen=True, slots=True)
class Run:
    """The facts of one analysis. Its sentences are made on reading."""

    id: str
    scope: str
    requested_by: str
    created_at: datetime
    expires_at: datetime
    target: Asset
    """Its labels include the column's."""
    column: str
    """EVERY_COLUMN if the whole asset is removed or renamed."""
    change: ChangeKind
    new_name: str | None = None
    old_type: str | None = None
    new_type: str | None = None
    verified: bool = True
    """False if the catalog cannot tell whether the column exists."""
    findings: tuple[Finding, ...] = ()
    affected_count: int = 0
    severity: Severity = Severity.P3
    risk_factors: tuple[RiskFactor, ...] = ()
    classifier: str = RULES
    catalog_version: str = ""
    live: bool = False
    """Whether it was traced in DataHub, and not in the stored catalog."""
    documents: tuple[tuple[str, str], ...] = ()
    """The URN and title of each earlier incident in DataHub."""
    warnings: tuple[str, ...] = ()
    status: RunStatus = RunStatus.AWAITING_APPROVAL
    decided_by: str | None = None
    decided_at: datetime | None = None
    memory_id: str | None = None
    document_url: str | None = None

    @property
    def traced(self) -> list[Finding]:
        return [each for each in self.findings if not each.aside]

    @property
    def is_whole(self) -> bool:
        return self.column == EVERY_COLUMN

    def warned(self, *warnings: str) -> Self:
        return replace(self, warnings=(*self.warnings, *warnings))


def _one_line(text: str) -> str:
    if not (line := text.strip()) or not line.isprintable():
        raise ValueError("must be one printable line")
    return line


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Line = Annotated[Note, AfterValidator(_one_line)]
ChangeInAnyCase = Annotated[ChangeKind, BeforeValidator(_lower)]


class ImpactRequest(Request):
    asset: Line
    column: Line
    change: ChangeInAnyCase
    new_name: Line | None = None
    new_type: Line | None = None
    environment: Name | None = None
    scope: Name | None = None

    @model_validator(mode="after")
    def _fits_the_change(self) -> Self:
        if self.new_name and self.change is not ChangeKind.RENAME:
            raise ValueError("new_name: goes only with the change `rename`")
        if self.new_type and self.change is ChangeKind.DROP:
            raise ValueError("new_type: does not go with the change `drop`")
        if self.column == EVERY_COLUMN and self.change not in REMOVALS:
            raise ValueError("column: `*` is the whole asset, which takes `drop` or `rename`")
        return self


class DiffRequest(Request):
    environment: Name | None = None
    scope: Name | None = None
    save: bool = False


class AssetSearch(Request):
    query: Note = ""
    environment: Name | None = None
    limit: Count = 20


class AssetRequest(Request):
    asset: Line
    environment: Name | None = None


class RunRequest(Request):
    run_id: Name


class AssetSummary(Result):
    """A table, model, chart or other asset of the catalog."""

    asset: str
    """Its id: a dbt unique id, a DataHub URN or an OpenLineage `namespace/name`."""
    name: str
    kind: AssetKind
    platform: str | None
    environment: str | None


class AssetList(Result):
    """The assets that match a search."""

    assets: list[AssetSummary]
    total: int
    """How many match, also beyond the limit."""
    warnings: list[str]


class ColumnInfo(Result):
    """One column of an asset."""

    name: str
    type: str | None
    labels: list[str]


class AssetDetail(AssetSummary):
    """An asset with its owners and columns."""

    description: str
    owners: list[str]
    labels: list[str]
    """Tags and glossary terms."""
    columns: list[ColumnInfo]
    columns_complete: bool


class ImportedSource(Result):
    """One file or project that a catalog import read."""

    path: str
    format: str
    assets: int
    column_uses: int


class CatalogImport(Result):
    """What importing into the catalog did."""

    sources: list[ImportedSource]
    assets: int
    changed: bool
    columns_gone: int
    stale_memories: list[str]
    """The ids of memories that relied on a column which this import shows to be gone."""
    warnings: list[str]
    problems: list[str]
    """Files that were refused, each with the cause."""


class Affected(AssetSummary):
    """An asset that a change reaches, and what it does there."""

    effect: Effect
    hops: int
    path: list[str]
    """Asset ids, from the changed asset to this one. That asset is listed too if it suffers."""
    owners: list[str]
    columns: list[str]
    """Its own columns that the change reaches."""
    reason: str


class LineageEdge(Result):
    """One asset reads another."""

    upstream: str
    downstream: str


class OwnerAction(Result):
    """What an owner has to do before the change."""

    owner: str
    """An owner of that very asset, or `Unassigned`."""
    asset: str
    kind: AssetKind
    platform: str | None
    environment: str | None
    action: str


class PriorIncident(Result):
    """A memory that passed the gate for this caller, or a document in DataHub."""

    text: str
    memory_id: str | None = None
    run_id: str | None = None
    document: str | None = None
    created_at: datetime | None = None
    severity: Severity | None = None
    """This and the rest are known for an approved run."""
    kind: AssetKind | None = None
    platform: str | None = None
    environment: str | None = None


class ReliantMemory(Result):
    """A memory that relies on the changed column."""

    memory_id: str
    text: str | None
    """None while the memory is blocked."""
    passed: bool


class Stage(Result):
    """One step of a run, from verifying to approval."""

    name: Literal["verify", "trace", "classify", "render", "approve"]
    status: Literal["done", "waiting", "stopped"]
    summary: str


class RunSummary(Result):
    """One analysis of a schema change, in brief."""

    run_id: str
    status: RunStatus
    severity: Severity
    title: str
    """Such as `Drop orders.discount`."""
    asset: str
    kind: AssetKind
    platform: str | None
    environment: str | None
    """None where neither the catalog nor the caller has named one."""
    where: str
    """The three in words, such as `the snowflake model orders in PROD`."""
    column: str
    """`*` for the whole asset."""
    change: ChangeKind
    new_name: str | None
    new_type: str | None
    scope: str
    affected_count: int
    requested_by: str
    created_at: datetime
    expires_at: datetime
    decided_by: str | None
    """Who approved or rejected it."""
    decided_at: datetime | None
    memory_id: str | None
    """The `incident` memory that approval stored."""
    document_url: str | None
    """The DataHub document that approval wrote and read back."""


class RunPage(Result):
    """A page of runs, newest first."""

    runs: list[RunSummary]
    next_cursor: str | None


class ImpactRun(RunSummary):
    """One analysis of a schema change, with all that it affects."""

    target: AssetSummary
    """The changed asset, which is the root of `edges`."""
    owners: list[str]
    stages: list[Stage]
    risk_factors: list[RiskFactor]
    classifier: str
    """`rules`, or the name of the LLM that spoke."""
    affected: list[Affected]
    """All of them, the worst first. Cap what is drawn, never what is counted."""
    also_downstream: list[Affected]
    """Charts and dashboards beyond the last column lineage, which name no fields to go by."""
    edges: list[LineageEdge]
    """Between the changed asset and those in `affected`."""
    evidence: list[str]
    actions: list[OwnerAction]
    """Sorted by owner, with `Unassigned` last."""
    rollback: list[str]
    prior_incidents: list[PriorIncident]
    memories: list[ReliantMemory]
    """Those that rely on a dropped or renamed column, and go stale once it is gone."""
    warnings: list[str]


class ImpactDiff(Result):
    """The schema changes between two dbt builds."""

    severity: Severity | None
    """The worst of the changes, or None if no column or table changed."""
    changes: list[ImpactRun]
    unknown: list[str]
    """Models that changed with an unknown effect, or got a new alias. They make it P1 at least."""
    warnings: list[str]
