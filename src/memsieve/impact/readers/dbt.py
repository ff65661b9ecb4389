"""dbt's manifest.json, with its catalog.json if there is one."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from memsieve.domain.catalog import (
    EVERY_COLUMN,
    Asset,
    AssetKind,
    Basis,
    Column,
    Extract,
    Input,
    Selection,
    Use,
    Way,
)
from memsieve.domain.errors import InvalidInputError
from memsieve.impact.readers import dbt_fixtures
from memsieve.impact.readers.dbt_jinja import Code, Macros
from memsieve.impact.readers.dbt_nodes import DbtNode, built_columns, nodes_of
from memsieve.impact.readers.dbt_semantics import SemanticLayer
from memsieve.impact.readers.dbt_settings import Settings
from memsieve.impact.readers.dbt_stars import with_generated_stars
from memsieve.impact.readers.documents import Node
from memsieve.impact.sql import Relation, UnreadableSqlError, bind, dialect_of
from memsieve.impact.wording import COMPILE, counted, listed

FORMAT = "dbt"

_OLDEST, _NEWEST = 4, 12
_SCHEMA = re.compile(r"/dbt/([\w-]+)/v(\d+)")
_PASTED = "__dbt__cte__"
_NO_CATALOG = (
    "There is no catalog.json beside the manifest, so columns have no types, and those of sources, "
    "seeds and `SELECT *` models are known only where SQL or YAML names them: a misspelt or "
    "vanished one cannot be told. Run `dbt docs generate`, or with dbt 2 add "
    "`--write-catalog`, and import again."
)


def artefact_kind(document: Node) -> str | None:
    """`manifest`, `catalog`, `run-results` and so on."""
    if "metadata" not in document or "dbt_schema_version" not in document["metadata"]:
        return None
    found = _SCHEMA.search(document["metadata"]["dbt_schema_version"].text)
    return found[1] if found else "artefact"


def read_dbt(manifest: Node, catalog: Node, progress: Callable[[int, int], None]) -> Extract:
    metadata = manifest["metadata"]
    found = _SCHEMA.search(metadata["dbt_schema_version"].text)
    version = int(found[2]) if found else 0
    if version < _OLDEST:
        raise InvalidInputError(f"it is a v{version} manifest; v{_OLDEST} (dbt 1.0) is the oldest")
    project = _Project(manifest, catalog)
    if not project.nodes:
        raise InvalidInputError("the manifest has no nodes")
    graph = {n.id: [p for p in n.parents if p in project.nodes] for n in project.nodes.values()}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError:
        raise InvalidInputError("its nodes depend on each other in a circle") from None
    for done, node_id in enumerate(order, start=1):
        project.read(project.nodes[node_id])
        progress(done, len(order))
    extract = project.finish()
    if version > _NEWEST:
        extract.warnings.append(f"The manifest is v{version}, and was read as if v{_NEWEST}.")
    return extract


class _Project:
    def __init__(self, manifest: Node, catalog: Node) -> None:
        metadata = manifest["metadata"]
        self.nodes = nodes_of(manifest)
        self._name = metadata["project_name"].text
        self._adapter = metadata["adapter_type"].text
        self._dialect = dialect_of(self._adapter)
        self._built = built_columns(catalog)
        self._groups = {group["name"].text: group for _, group in manifest["groups"].items()}
        self._macros = Macros(manifest)
        self._semantics = SemanticLayer(self.nodes, self._dialect)
        self._assets: dict[str, Asset] = {}
        self._relations: dict[str, Relation] = {}
        self._tables: dict[str, list[DbtNode]] = defaultdict(list)
        for node in self.nodes.values():
            if node.kind is AssetKind.EPHEMERAL:
                for name in dict.fromkeys([node.name.casefold(), node.table.casefold()]):
                    self._tables[_PASTED + name].append(node)
            elif node.relation:
                self._tables[node.relation.casefold().rpartition(".")[2]].append(node)
        self._uncompiled: list[str] = []
        self._unreadable: dict[str, str] = {}
        packages = sorted({node_id.split(".")[1] for node_id in self.nodes if "." in node_id})
        name = metadata["project_id"].text or self._name or " ".join(packages)
        self._extract = Extract(f"dbt {name}", FORMAT)
        if not self._built.keys() & self.nodes.keys():
            self._extract.warnings.append(
                "catalog.json describes none of the manifest's nodes, and was left out."
                if self._built
                else _NO_CATALOG
            )

    def read(self, node: DbtNode) -> None:
        """Its parents must have been read."""
        parents = [self.nodes[each] for each in node.parents if each in self.nodes]
        settings = Settings(node, parents, self._adapter, self._dialect)
        output = self._bind(node, parents, settings) if node.has_sql else None
        if not node.has_sql:
            self._read_without_query(node)
        if output is None and node.kind.is_table and node.kind is not AssetKind.SOURCE:
            self._extract.unread[node.id] = node.code or str(node["checksum"].value)
        if node.kind is AssetKind.SEED and node["package_name"].text == self._name:
            delimiter = node["config"]["delimiter"].value or ","
            self._extract.seeds[node.id] = (node["original_file_path"].text, str(delimiter))
        if node.kind is AssetKind.SOURCE:
            self._link_to_seed(node)
        asset = node.asset(self._adapter or None, self._groups)
        if node.kind.is_test and not asset.owners and node.tested_node in self._assets:
            asset = replace(asset, owners=self._assets[node.tested_node].owners)
        if node.kind.is_table:
            asset = self._with_columns(asset, node, output, keeps=settings.keeps_columns)
        self._assets[node.id] = asset
        self._extract.uses += settings.uses()
        for table, code in settings.unread_code(self._macros):
            self._note_words(node, table.id, code)

    def finish(self) -> Extract:
        extract = self._extract
        for node in self.nodes.values():
            if node.type in ("operation", "function"):
                self._read_script(node)
        extract.assets = list(self._assets.values())
        extract.uses = list(dict.fromkeys(extract.uses))
        if self._dialect is None:
            extract.warnings.append(f"The adapter {self._adapter!r} was read as standard SQL.")
        if self._uncompiled:
            extract.warnings.append(
                f"No compiled SQL for {counted(self._uncompiled, 'node')}, so the effect there is "
                f"`unknown`: {listed(self._uncompiled)}. {COMPILE}"
            )
        if self._unreadable:
            causes = [f"{name} ({cause})" for name, cause in self._unreadable.items()]
            extract.warnings.append(
                f"The SQL of {counted(causes, 'node')} cannot be analysed, so the effect there is "
                f"`unknown`: {listed(causes)}."
            )
        return extract

    def _read_without_query(self, node: DbtNode) -> None:
        found = None
        if node.kind is AssetKind.UNIT_TEST:
            found = dbt_fixtures.lineage(node, self.nodes, self._dialect)
        elif node.kind in (AssetKind.SEMANTIC_MODEL, AssetKind.METRIC):
            found = self._semantics.lineage(node)
        elif node.type in ("operation", "function") and node["language"].text != "python":
            return
        inputs, uses = found or ([Input(node.id, p, Basis.CODE) for p in node.parents], [])
        self._extract.inputs += inputs
        self._extract.uses += uses

    def _read_script(self, node: DbtNode) -> None:
        """A hook of the project, or a function. It can name a table without `ref`."""
        code = self._macros.expand(f"{node.code}\n{node.sql}")
        named = [each.id for word in code.words for each in self._tables.get(word, ())]
        for key in sorted({*node.parents, *named} & self._assets.keys()):
            basis = Basis.SQL if key in node.parents else Basis.COLUMNS
            self._extract.inputs.append(Input(node.id, key, basis))
            self._note_words(node, key, code)

    def _note_words(self, reader: DbtNode, table: str, code: Code) -> None:
        if code.words:
            self._extract.uses += code.mentions(reader.id, self._assets[table])
            self._extract.words.append((reader.id, table, code.words))

    def _bind(self, node: DbtNode, parents: list[DbtNode], settings: Settings) -> Relation | None:
        extract, sql = self._extract, node.sql
        if not sql:
            self._uncompiled.append(node.name)
            columns = node.tested_columns
            basis = Basis.SQL if columns else Basis.NO_SQL
            for parent in node.parents:
                extract.inputs.append(Input(node.id, parent, basis))
                extract.uses += [Use(node.id, parent, each, Way.UNCOMPILED) for each in columns]
            return None
        looked_up: dict[str, list[DbtNode]] = {}

        def table(parts: Sequence[str]) -> Relation | None:
            found = looked_up[".".join(parts)] = self._named(".".join(parts), node)
            return Relation.side_by_side(map(self._relation, found)) if found else None

        try:
            binding = bind(node.id, sql, self._dialect, table)
        except UnreadableSqlError as error:
            self._unreadable[node.name] = str(error)
            extract.inputs += [Input(node.id, parent, Basis.BAD_SQL) for parent in node.parents]
            return None
        extract.uses += with_generated_stars(binding.uses, node, parents, self._macros)
        output = binding.output
        named = [each for each in output.fields if each.name]
        extract.selected[node.id] = Selection(
            names=tuple(each.name for each in named),
            complete=output.complete,
            beside_star=frozenset(e.name.casefold() for e in named if output.stars and not e.needs),
            lines_up=binding.lines_up,
            stars=output.stars,
            left_out=output.left_out,
            strangers=frozenset(name for name, found in looked_up.items() if not found),
            casts={each.name.casefold(): each.cast for each in named if each.cast},
        )
        # A parent that the SQL does not name is read by a macro, or under another name.
        unseen = Basis.CODE if all(looked_up.values()) else Basis.BAD_SQL
        seen = {each.id for found in looked_up.values() for each in found}
        seen |= {use.upstream for use in settings.foreign_keys()}
        extract.inputs += [
            Input(node.id, parent, Basis.SQL if parent in seen else unseen)
            for parent in sorted({*node.parents, *seen} - {node.id})
        ]
        return output

    def _named(self, name: str, reader: DbtNode) -> list[DbtNode]:
        namesakes = self._tables.get(name.rpartition(".")[2], [])
        exact = [n for n in namesakes if f".{n.relation.casefold()}".endswith(f".{name}")]
        found = [n for n in exact if n.id in reader.parents] or exact
        found = found or [n for n in namesakes if n.id in reader.parents]
        if name.startswith(_PASTED):
            return [n for n in found or namesakes if n.id in self._relations]
        return found

    def _relation(self, node: DbtNode) -> Relation:
        if node.id in self._relations:
            return self._relations[node.id]
        built = _outermost(self._built.get(node.id, []))
        return Relation.of_asset(node.id, built, complete=bool(built))

    def _with_columns(
        self, asset: Asset, node: DbtNode, output: Relation | None, *, keeps: bool
    ) -> Asset:
        """Where the SQL lists them all it decides, since catalog.json may be an earlier run's."""
        built, documented = self._built.get(node.id, []), node.documented()
        selected = [Column(each.name) for each in output.fields if each.name] if output else []
        is_listed = output is not None and output.complete
        # dbt adds columns of its own to a snapshot.
        is_exact = is_listed and node.kind is not AssetKind.SNAPSHOT and not (keeps and built)
        if is_exact:
            names = {column.name.casefold() for column in selected}
            built = [each for each in built if _is_or_is_in(each.name.casefold(), names)]
        if is_exact or (is_listed and built):
            in_warehouse = {each.name.casefold() for each in built}
            built = [*built, *(c for c in selected if c.name.casefold() not in in_warehouse)]
        columns = built or [*selected, *documented.values()]
        complete = is_exact or bool(built)
        # Documentation can be out of date, so it never decides what a name in SQL stands for.
        readable = _outermost(selected if is_exact else built or selected)
        self._relations[node.id] = Relation.of_asset(node.id, readable, complete=complete)
        merged = {}
        for column in columns:
            notes = documented.get(key := column.name.casefold(), column)
            merged[key] = Column(column.name, column.type or notes.type, notes.labels)
        return replace(asset, columns=tuple(merged.values()), complete=complete)

    def _link_to_seed(self, source: DbtNode) -> None:
        """Test projects load their sources' tables from seeds."""
        for other in self._tables[source.relation.casefold().rpartition(".")[2]]:
            if other.kind is AssetKind.SEED and other.relation == source.relation:
                self._extract.inputs.append(Input(source.id, other.id, Basis.SQL))
                self._extract.uses.append(Use(source.id, other.id, EVERY_COLUMN, Way.STAR))


def _is_or_is_in(name: str, columns: set[str]) -> bool:
    return name in columns or name.partition(".")[0] in columns


def _outermost(columns: Sequence[Column]) -> list[str]:
    """BigQuery lists a struct's fields too, as `a.b`. A quoted name can also hold a dot."""
    names = {each.name for each in columns}
    return [c.name for c in columns if "." not in c.name or c.name.partition(".")[0] not in names]
