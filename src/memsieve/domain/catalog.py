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
    UNIT_TEST = "unit_test"
    JOB = "job"
    SEMANTIC_MODEL = "semantic_model"
    METRIC = "metric"
    EXPOSURE = "exposure"
    CHART = "chart"
    DASHBOARD = "dashboard"
    ML_FEATURE = "ml_feature"
    ML_MODEL = "ml_model"
    OTHER = "other"
    """Whatever else names a table."""

    @property
    def is_report(self) -> bool:
        return self in ("semantic_model", "metric", "exposure", "chart", "dashboard")

    @property
    def is_test(self) -> bool:
        return self in ("test", "unit_test")

    @property
    def is_table(self) -> bool:
        return self in ("dataset", "model", "ephemeral", "source", "seed", "snapshot")


class Basis(StrEnum):
    """How much is known of the way in which an asset reads one of its inputs."""

    SQL = "sql"
    BAD_SQL = "bad_sql"
    NO_SQL = "no_sql"
    """dbt has not compiled it."""
    CODE = "code"
    """A dbt node whose columns cannot be read: a Python model or an exposure."""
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
    OPERAND = "operand"
    """Its value is computed with or compared, so its type matters."""
    FIXTURE = "fixture"
    """A unit test gives or expects values for it."""
    MENTION = "mention"
    """Its name is a word of code that cannot be analysed, such as a hook."""
    SETTING = "setting"
    """The configuration names it, though the next build does not need it."""
    CONTRACT = "contract"
    """An enforced contract lists it, with the type in `output`."""
    CLOSED = "closed"
    """A new column fails, unless it is LISTED or in the CONTRACT."""
    LISTED = "listed"
    INSERTS = "inserts"
    """Each run fills every column of the existing table."""
    LOADS = "loads"
    """Each run fills the existing table, and adds no column to it."""
    FROZEN = "frozen"
    """A run fails if its columns differ at all from those of the existing table."""
    KEPT = "kept"
    """The existing table keeps a column that its SQL no longer gives."""
    TYPED = "typed"
    """New rows have to fit the types of the existing table."""
    DELETES = "deletes"
    """Old rows are deleted by this key. Without it the run passes, and deletes the wrong ones."""
    INDEXED = "indexed"
    """An index on the existing table may keep any column from being dropped."""
    CUSTOM = "custom"
    """The project's own macro builds it, and may use any column."""

    @property
    def names_it(self) -> bool:
        clauses = ("select", "join", "filter", "group", "order", "window")
        return self in (*clauses, "config", "fixture", "contract")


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
    """Column names are case-folded. An asset's demands on its own columns have it as upstream."""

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
    strangers: frozenset[str]
    """The tables that it names, and that the project does not have."""
    casts: dict[str, str]
    """The types that it states, by case-folded column."""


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
    """Likewise, the code of each model that could not be analysed, and each seed's checksum."""
    seeds: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Likewise, the file and the delimiter of each of the project's own seeds."""
    words: list[tuple[str, str, frozenset[str]]] = field(default_factory=list)
    """Likewise, a reader, a table, and the words of a hook or setting that may be its columns."""


@dataclass(frozen=True, slots=True)
class LostColumn:
    """A column that a memory relied on, and that is gone. EVERY_COLUMN is the whole asset."""

    asset: str
    column: str
    at: datetime

    @property
    def sentence(self) -> str:
        if self.column == EVERY_COLUMN:
            return f"The table {self.asset} is gone, or has another name,"
        return f"The column {self.column} is gone from {self.asset}"
