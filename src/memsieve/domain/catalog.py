"""Data assets, and how each reads the others."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from memsieve.domain.erasure import ERASED

EVERY_COLUMN = "*"


class AssetKind(StrEnum):
    """What sort of asset it is."""

    DATASET = "dataset"
    MODEL = "model"
    EPHEMERAL = "ephemeral"
    """A dbt model whose SQL is pasted into each model that reads it."""
    SOURCE = "source"
    SEED = "seed"
    SNAPSHOT = "snapshot"
    TEST = "test"
    JOB = "job"
    SEMANTIC_MODEL = "semantic_model"
    METRIC = "metric"
    EXPOSURE = "exposure"
    CHART = "chart"
    DASHBOARD = "dashboard"

    @property
    def is_report(self) -> bool:
        return self in ("semantic_model", "metric", "exposure", "chart", "dashboard")

    @property
    def is_table(self) -> bool:
        return not self.is_report and self not in ("test", "job")


class Basis(StrEnum):
    """How much is known of the way in which an asset reads one of its inputs."""

    SQL = "sql"
    BAD_SQL = "bad_sql"
    NO_SQL = "no_sql"
    """dbt has not compiled it."""
    CODE = "code"
    """A dbt node whose columns cannot be read: a Python model, an exposure, a metric."""
    COLUMNS = "columns"
    """Declared column by column."""
    TABLE = "table"
    """Declared for the whole table only."""


class Way(StrEnum):
    """How a column is used."""

    SELECT = "select"
    JOIN = "join"
    FILTER = "filter"
    GROUP = "group"
    ORDER = "order"
    WINDOW = "window"
    CONFIG = "config"
    STAR = "star"
    """Every column passes through under its own name."""
    POSITION = "position"
    """The number of columns matters, as in a branch of a UNION."""
    ROW = "row"
    """Every column goes into one value, as in `to_json(t)`."""
    SHIFT = "shift"
    """Without it the SQL still runs, and means something else, as a NATURAL JOIN does."""
    SHARED = "shared"
    """One of several columns that can each answer to a name. The SQL fails if all of them go."""
    SHARED_STAR = "shared_star"
    """Likewise for a column that `*` passes on: it goes only if all of them do."""
    UNSURE = "unsure"
    """The SQL may use any column without naming it."""
    FEEDS = "feeds"
    """Its value goes into `output`."""
    RIVAL = "rival"
    """The input has no such column, and with one a bare name would be ambiguous."""
    UNCOMPILED = "uncompiled"
    """A dbt test is declared on it, and has no SQL yet."""
    DECLARED = "declared"

    @property
    def names_it(self) -> bool:
        return self in ("select", "join", "filter", "group", "order", "window", "config")


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str = ""
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Asset:
    """None is what its source does not speak of, so that another source still may."""

    id: str
    name: str
    kind: AssetKind = AssetKind.DATASET
    platform: str | None = None
    environment: str | None = None
    relation: str = ""
    """The qualified name, such as `database.schema.table`."""
    described: bool = True
    """False for one that is only mentioned in another's lineage."""
    description: str = ""
    labels: tuple[str, ...] | None = None
    """Tags and glossary terms."""
    owners: tuple[str, ...] | None = None
    columns: tuple[Column, ...] | None = None
    complete: bool = False
    """Whether `columns` is known to be all of them."""

    @property
    def contacts(self) -> list[str]:
        """Its owners, less those who have been erased, and so cannot be asked to act."""
        return [each for each in dict.fromkeys(self.owners or ()) if not each.startswith(ERASED)]

    def columns_by_name(self) -> dict[str, Column]:
        """The names are case-folded."""
        return {column.name.casefold(): column for column in self.columns or ()}


@dataclass(frozen=True, slots=True)
class Input:
    asset: str
    upstream: str
    basis: Basis
    job: str = ""
    """What carries the data across, where several jobs can write one asset."""


@dataclass(frozen=True, slots=True, order=True)
class Use:
    """Column names are case-folded."""

    asset: str
    upstream: str
    column: str
    way: Way
    output: str = ""
    """The column of `asset` that it feeds. For POSITION and the SHARED ways, a slot: the numbers
    `group/branch/branches`."""
    job: str = ""


@dataclass(frozen=True, slots=True)
class Selection:
    """What a model's SQL gives."""

    names: tuple[str, ...]
    complete: bool
    beside_star: frozenset[str]
    """Those that it adds to a `*`, which therefore does not bring them."""
    lines_up: bool
    """Whether the branches of each union are known to be equally wide."""
    stars: frozenset[str]
    """The assets that it takes whole, through `*`."""
    left_out: frozenset[str]
    """The columns that it excepts from them."""


@dataclass(slots=True)
class Extract:
    """All that one source says: a dbt project, or a file of metadata or events."""

    origin: str
    format: str
    assets: list[Asset] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """Assets that it says no longer exist."""
    warnings: list[str] = field(default_factory=list)
    selected: dict[str, Selection] = field(default_factory=dict)
    """By model, built yet or not. It is not stored, and serves to compare two builds."""
    unread: dict[str, str] = field(default_factory=dict)
    """Likewise, the code of each model that could not be analysed."""


@dataclass(frozen=True, slots=True)
class LostColumn:
    """A column that a memory relied on, and that an import showed to be gone."""

    asset: str
    column: str
    at: datetime
