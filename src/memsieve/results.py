"""Every type that `Sieve` returns, and those within them. `memsieve` exports them all."""

from memsieve.domain.access import Role as Role
from memsieve.domain.answers import Answer as Answer, Cited as Cited, Rated as Rated
from memsieve.domain.catalog import AssetKind as AssetKind
from memsieve.domain.certificates import (
    Issued as Issued,
    Ledger as Ledger,
    Verification as Verification,
)
from memsieve.domain.datahub import DataHubCheck as DataHubCheck, DataHubStep as DataHubStep
from memsieve.domain.erasure import (
    Ambiguity as Ambiguity,
    Change as Change,
    Erasure as Erasure,
    ErasureOutcome as ErasureOutcome,
    Lifted as Lifted,
    Mode as Mode,
    PersonAudit as PersonAudit,
    Place as Place,
    PlanChangedError as PlanChangedError,
    ProbeResult as ProbeResult,
    Probing as Probing,
)
from memsieve.domain.findings import CheckReport as CheckReport, Finding as Finding
from memsieve.domain.impact import (
    Affected as Affected,
    AssetDetail as AssetDetail,
    AssetList as AssetList,
    AssetSummary as AssetSummary,
    CatalogImport as CatalogImport,
    ChangeKind as ChangeKind,
    ColumnInfo as ColumnInfo,
    Effect as Effect,
    ImpactDiff as ImpactDiff,
    ImpactRun as ImpactRun,
    ImportedSource as ImportedSource,
    LineageEdge as LineageEdge,
    OwnerAction as OwnerAction,
    PriorIncident as PriorIncident,
    ReliantMemory as ReliantMemory,
    RiskFactor as RiskFactor,
    RunPage as RunPage,
    RunStatus as RunStatus,
    RunSummary as RunSummary,
    Severity as Severity,
    Stage as Stage,
)
from memsieve.domain.memory import (
    Check as Check,
    Kind as Kind,
    Origin as Origin,
    Outcome as Outcome,
)
from memsieve.domain.results import (
    Activity as Activity,
    ActivityEntry as ActivityEntry,
    Audit as Audit,
    Blocked as Blocked,
    CheckResult as CheckResult,
    Delivery as Delivery,
    Digest as Digest,
    DigestEntry as DigestEntry,
    DigestGroup as DigestGroup,
    Dispute as Dispute,
    Edge as Edge,
    EventInfo as EventInfo,
    Exclusion as Exclusion,
    Forgotten as Forgotten,
    Graph as Graph,
    HistoryEntry as HistoryEntry,
    Identity as Identity,
    Imported as Imported,
    Improved as Improved,
    Ingested as Ingested,
    KeyInfo as KeyInfo,
    KeyList as KeyList,
    MemoryPage as MemoryPage,
    NewKey as NewKey,
    Node as Node,
    Pack as Pack,
    PossibleConflict as PossibleConflict,
    Remembered as Remembered,
    Replaced as Replaced,
    Review as Review,
    Rules as Rules,
    SessionInfo as SessionInfo,
    SessionPage as SessionPage,
    SourceInfo as SourceInfo,
    Story as Story,
    Timeline as Timeline,
    Verdict as Verdict,
)
from memsieve.domain.retention import Pruned as Pruned, SessionDeletion as SessionDeletion
from memsieve.domain.status import (
    Captured as Captured,
    Hooked as Hooked,
    HookStatus as HookStatus,
    Served as Served,
    Waiting as Waiting,
)
from memsieve.domain.upkeep import (
    Backup as Backup,
    Counts as Counts,
    Demo as Demo,
    Diagnosis as Diagnosis,
    Doctor as Doctor,
    Health as Health,
    Migrated as Migrated,
    Profile as Profile,
    Restored as Restored,
)
