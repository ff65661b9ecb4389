"""The sentences of a run: reasons, actions, evidence and the rollback plan. No model writes any."""

from collections.abc import Iterator, Mapping

from memsieve.domain.catalog import Asset, Basis, Way
from memsieve.domain.impact import UNASSIGNED, ChangeKind, Effect, Finding, OwnerAction, Run
from memsieve.impact.classify import governed_labels, harmed
from memsieve.impact.effects import DUPLICATE, GONE, PASTED, STALE, STALE_STAR, UNSEEN, UPSTREAM
from memsieve.impact.wording import COMPILE, counted, described, listed, tallied, worded

_PLACES: Mapping[str, str] = {
    Way.SELECT: "its select list",
    Way.JOIN: "a join",
    Way.FILTER: "a filter",
    Way.GROUP: "its grouping",
    Way.ORDER: "its ordering",
    Way.WINDOW: "a window",
    Way.CONFIG: "its dbt configuration",
    Way.CONTRACT: "its enforced contract",
    Way.FIXTURE: "a fixture",
}
_CAUSES: Mapping[str, str] = {
    Way.STAR: "takes the column through SELECT *",
    Way.POSITION: "lines columns up by position after a SELECT *, as in a UNION",
    Way.ROW: "makes one value of the whole row",
    Way.SHIFT: "would still run, but with another result, as it picks the column indirectly",
    Way.SHARED: "names the column, and every table that could supply it loses it",
    Way.UNSURE: "has a NATURAL JOIN on a table whose columns are unknown",
    Way.RIVAL: "uses that name unqualified, which would become ambiguous",
    DUPLICATE: "would have two columns of that name",
    Way.DECLARED: "is declared to use the column",
    Way.UNCOMPILED: "is declared on the column, but has no compiled SQL",
    Way.OPERAND: "computes with the column or compares it, which another type may not allow",
    Way.MENTION: "mentions the column in a hook, a setting or Jinja that cannot be analysed",
    Way.SETTING: "names the column in a setting or a query that a later run may need",
    Way.CLOSED: "refuses a column that its contract or its expected rows do not list",
    Way.INSERTS: "fills every column of its existing table on each run",
    Way.LOADS: "loads into its existing table, which has no such column",
    Way.FROZEN: "is set to fail when its schema changes",
    Way.KEPT: "keeps the column in its existing table, with no new values",
    Way.TYPED: "adds rows to its existing table, which has the old type",
    Way.INDEXED: "has an index, and DuckDB drops no column that lies before an indexed one",
    Way.DELETES: "replaces rows by that key, and without it would run and delete the wrong ones",
    Way.CUSTOM: "is built or tested by code that cannot be analysed",
    STALE: "would still run, on a column of {parent} that gets no new values",
    STALE_STAR: "passes on a column that gets no new values",
    GONE: "still reads {parent}",
    UNSEEN: "may have readers that the catalog does not know, which would fail or get old rows",
    PASTED: "inlines the broken ephemeral model {parent}",
    Basis.NO_SQL: "reads {parent}, but has no compiled SQL",
    Basis.BAD_SQL: "reads {parent} with SQL that cannot be analysed",
    Basis.CODE: "depends on {parent}, and dbt does not say on which columns",
    Basis.TABLE: "reads {parent}, with no column lineage to go by",
}
_NEED_A_NEW_TABLE = {Way.TYPED, Way.INSERTS, Way.LOADS, Way.FROZEN, Way.INDEXED}


def title(run: Run) -> str:
    if run.is_whole:
        verb = "Remove" if run.change is ChangeKind.DROP else "Rename"
        return f"{verb} {run.target.name}" + (f" to {run.new_name}" if run.new_name else "")
    verb = "Retype" if run.change is ChangeKind.MODIFY else run.change.capitalize()
    becomes = run.new_name or (run.new_type if run.change is ChangeKind.MODIFY else None)
    return f"{verb} {run.target.name}.{run.column}" + (f" to {becomes}" if becomes else "")


def reason(finding: Finding, names: Mapping[str, str]) -> str:
    parent = names.get(key := finding.path[-2:][0], key)
    parts = [_CAUSES[each].format(parent=parent) for each in finding.causes if each in _CAUSES]
    if places := [place for way, place in _PLACES.items() if way in finding.causes]:
        parts.insert(0, f"names the column in {' and '.join(places)}")
    if finding.effect is Effect.BLOCKED:
        parts.insert(0, "is downstream of a broken model")
    return f"It {', and '.join(parts or [f'is downstream of {parent}'])}."


def actions(run: Run) -> list[OwnerAction]:
    tasks = [(run.target, each) for each in _own_tasks(run)]
    tasks += [(f.asset, _task(run, f)) for f in run.traced]
    assigned = (
        OwnerAction(owner=owner, asset=asset.id, action=task, **place(asset))
        for asset, task in tasks
        for owner in asset.contacts or [UNASSIGNED]
    )
    return sorted(assigned, key=lambda each: (each.owner == UNASSIGNED, each.owner.casefold()))


def place(asset: Asset) -> dict[str, str | None]:
    return {"kind": asset.kind, "platform": asset.platform, "environment": asset.environment}


def reach(run: Run) -> str:
    if not (traced := run.traced):
        return "No asset that the catalog can trace is affected."
    hops = range(max(len(each.path) for each in traced) - 1)
    effects = tallied(each.effect for each in traced)
    if not hops:
        return f"Reaches only {run.target.name} itself: {worded(traced[0].effect)}."
    return f"Reaches {counted(traced, 'asset')} within {counted(hops, 'hop')}: {effects}."


def existence(run: Run) -> str:
    name = described(run.target)
    if not run.verified:
        return f"The catalog knows only some columns of {name}, and {run.column} is not among them."
    name = f"T{name[1:]}"
    if run.is_whole:
        return f"{name} {'goes' if run.change is ChangeKind.DROP else 'gives up its name'}."
    if run.change is ChangeKind.ADD:
        return f"{name} has no column {run.column} yet."
    return f"{name} has the column {run.column}" + (f" ({run.old_type})." if run.old_type else ".")


def evidence(run: Run) -> list[str]:
    lines = [existence(run), reach(run)]
    if reports := [_short(each.asset) for each in run.traced if each.asset.kind.is_report]:
        lines.append(f"Among them {counted(reports, 'report')}: {listed(reports)}.")
    if aside := [each.asset.name for each in run.findings if each.aside]:
        lines.append(
            f"Further on, with no column lineage to go by, {counted(aside, 'report')} may show it: "
            f"{listed(aside)}."
        )
    if unowned := [_short(each.asset) for each in run.traced if not each.asset.contacts]:
        lines.append(f"Nobody owns {counted(unowned, 'affected asset')}: {listed(unowned)}.")
    if labels := governed_labels(run):
        lines.append(f"The column or its table is labelled {listed(labels)}.")
    return lines


def rollback(run: Run) -> list[str]:
    table, column = run.target.name, run.column
    old_type = run.old_type or "its old type"
    steps = {
        ChangeKind.DROP: [
            f"Beforehand, copy {column} and the keys of {table} to a backup table.",
            f"To go back, restore {column} as {old_type}, and fill it from the backup.",
        ],
        ChangeKind.RENAME: [
            f"Keep {column} as an alias of {run.new_name or 'the new name'} until all have moved.",
            f"To go back, give the column of {table} its old name, {column}.",
        ],
        ChangeKind.MODIFY: [
            f"Beforehand, copy {column} and the keys of {table}: a cast can lose data for good.",
            f"To go back, restore {column} as {old_type}, and fill it from the copy.",
        ],
        ChangeKind.ADD: [
            f"To go back, drop {column} from {table} before anything starts to read it."
        ],
    }[run.change]
    if run.is_whole:
        steps = [
            f"Keep the table {table}, or a view of that name, until nothing reads it.",
            f"To go back, restore {table} under its old name.",
        ]
    nearest = sorted((f for f in run.findings if f.parents), key=lambda each: len(each.path))
    if tables := [each.asset.name for each in nearest if each.asset.kind.is_table]:
        steps.append(f"Then revert the changes made downstream, and rebuild {listed(tables)}.")
    if any(each.asset.kind.is_report for each in run.findings):
        steps.append("Last, refresh the reports, and compare their figures with the earlier ones.")
    return steps


def _short(asset: Asset) -> str:
    return f"{asset.name} ({asset.kind.replace('_', ' ')})"


def _own_tasks(run: Run) -> Iterator[str]:
    is_awaited = any(each.parents for each in harmed(run))
    when = "once the downstream owners have acted" if is_awaited else "and run the tests"
    yield f"{title(run)} ({described(run.target)}) {when}."
    if labels := governed_labels(run):
        name = described(run.target)
        yield f"Have the change to {name} reviewed, as it is labelled {listed(labels)}."


def _task(run: Run, finding: Finding) -> str:
    name, causes = described(finding.asset), set(finding.causes)
    changed = run.target.name if run.is_whole else f"{run.target.name}.{run.column}"
    if UNSEEN in causes:
        return f"Check what else reads {name}, such as dashboards and other projects."
    if finding.effect is Effect.UNKNOWN:
        hint = f" {COMPILE}" if causes & {Basis.NO_SQL, Way.UNCOMPILED} else ""
        return f"Check by hand whether {name} relies on {changed}.{hint}"
    if causes <= {UPSTREAM, PASTED}:
        return f"Rebuild {name} once what it reads is fixed."
    if causes - {UPSTREAM} <= _NEED_A_NEW_TABLE:
        return f"Rebuild {name} with --full-refresh, or alter its table first."
    if Way.CLOSED in causes or (Way.CONTRACT in causes and finding.effect is Effect.BREAKS):
        return f"Bring the columns that {name} lists into line with the change."
    return _task_for_column(run, finding, name, changed)


def _task_for_column(run: Run, finding: Finding, name: str, column: str) -> str:
    causes = set(finding.causes)
    if causes & {Way.RIVAL, DUPLICATE}:
        return f"Qualify or rename {run.new_name or run.column} in {name}, where it would clash."
    if run.change is ChangeKind.MODIFY:
        return f"Check that {name} still works with {column} as {run.new_type or 'its new type'}."
    if Way.POSITION in causes:
        return f"List the columns of {name} in place of SELECT *, so that they still line up."
    if run.change is ChangeKind.ADD:
        return f"Confirm that {name} may show {run.column}, which it gains through SELECT *."
    if finding.effect is Effect.LOSES_COLUMN:
        return f"Confirm that the readers of {name} can do without {run.column}."
    if run.change is ChangeKind.RENAME:
        return f"Switch {name} from {column} to {run.new_name or 'its new name'}."
    if finding.asset.kind.is_test:
        return f"Remove or rewrite {name}."
    if not finding.parents:
        return f"Take {run.column} out of the configuration of {name}."
    return f"Remove or replace what {name} takes from {column}."
