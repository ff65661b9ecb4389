"""The Cognee package, in this process."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, Concatenate, ParamSpec, TypeVar
from uuid import UUID

from memsieve.cognee import runtime
from memsieve.cognee.client import (
    WORK_SECONDS,
    Cognee,
    CogneeError,
    CogneeRefusedError,
    Dataset,
    Document,
    Search,
    as_text,
    refusal,
    trace_of,
)
from memsieve.domain.providers import CogneeSettings

Answer = TypeVar("Answer")
Arguments = ParamSpec("Arguments")


def _blocking(
    method: Callable[Concatenate["SdkCognee", Arguments], Awaitable[Answer]],
) -> Callable[Concatenate["SdkCognee", Arguments], Answer]:
    """Runs it on Cognee's event loop, once the package is loaded, and waits for the answer."""

    async def translated(self: "SdkCognee", work: Callable[[], Awaitable[Answer]]) -> Answer:
        try:
            await self.load()
            return await work()
        except CogneeError:
            raise
        except Exception as error:  # its stores and providers share no base class
            kind = type(error).__name__
            if not self.is_loaded:
                raise CogneeError(f"Cognee could not be loaded ({kind})") from error
            raise refusal(f"Cognee failed ({kind}); the debug log says why", kind) from error

    def call(self: "SdkCognee", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        work = translated(self, lambda: method(self, *args, **kwargs))
        running = asyncio.run_coroutine_threadsafe(work, runtime.event_loop())
        try:
            return running.result(WORK_SECONDS)
        except TimeoutError:
            running.cancel()
            raise CogneeError("Cognee did not answer in time") from None

    return call


class SdkCognee(Cognee):
    is_loaded = False

    def __init__(self, settings: CogneeSettings, home: Path) -> None:
        super().__init__(settings)
        self._home = home
        self._loading = asyncio.Lock()

    async def load(self) -> None:
        async with self._loading:
            if not self.is_loaded:
                self._cognee = runtime.load(self._home)
                await self._cognee.run_migrations()
                await _part("modules.engine.operations.setup").setup()
                # Two first calls at once would both try to make it.
                await _default_user()
                self.is_loaded = True

    @_blocking
    async def has_llm(self) -> bool:
        return bool(_part("modules.preflight.config_preflight").llm_available())

    @_blocking
    async def datasets(self) -> list[Dataset]:
        return [Dataset(str(d.id), d.name) for d in await self._cognee.datasets.list_datasets()]

    @_blocking
    async def add(self, dataset: str, documents: Sequence[Document]) -> None:
        uploads = [_Upload(each) for each in documents]
        _require_success(await self._cognee.add(uploads, dataset_name=dataset))

    def index(self, dataset: str, documents: Sequence[Document]) -> None:
        _require_success(self._cognify(dataset) if self.cognifies else self._embed(dataset))

    def documents(self, dataset: Dataset) -> Iterator[Document]:
        yield from map(self._document, self._data(dataset))

    @_blocking
    async def clear_history(self) -> None:
        await self._cognee.forget(clean_history=True)

    @_blocking
    async def folders(self) -> list[Path]:
        config = _part("base_config").get_base_config()
        kinds = ("data", "system", "cache", "logs")
        roots = [Path(getattr(config, f"{kind}_root_directory")) for kind in kinds]
        return [*filter(Path.is_dir, roots), *filter(None, [self.settings.folder])]

    def close(self) -> None:
        """Cognee's engines belong to the process, and end with it."""

    @_blocking
    async def _deployment(self) -> list[str]:
        return [
            self._cognee.__version__,
            _config("graph").get_graph_config().graph_database_provider,
            _config("vector").get_vectordb_config().vector_db_provider,
            _config("relational").get_relational_config().db_provider,
        ]

    @_blocking
    async def _cognify(self, dataset: str) -> Any:
        return await self._cognee.cognify([dataset])

    @_blocking
    async def _embed(self, dataset: str) -> Any:
        return await self._cognee.run_custom_pipeline(
            tasks=await _part("api.v1.cognify.cognify").get_indexing_tasks(),
            dataset=dataset,
            pipeline_name=_part("shared.pipeline_names").INDEXING_PIPELINE_NAME,
            incremental_loading=True,
        )

    @_blocking
    async def _forget(self, dataset: str) -> None:
        await self._cognee.forget(dataset=dataset)

    @_blocking
    async def _data(self, dataset: Dataset) -> Any:
        return await self._cognee.datasets.list_data(UUID(dataset.id))

    @_blocking
    async def _document(self, data: Any) -> Document:
        opener = _part("infrastructure.files.utils.open_data_file").open_data_file
        try:
            async with opener(data.raw_data_location, mode="rb") as file:
                return Document(data.name, as_text(file.read()), data.created_at)
        except OSError:
            return Document(data.name, None, data.created_at)

    @_blocking
    async def _nodes(self, dataset: Dataset) -> list[dict[str, Any]]:
        graph = _part("modules.graph.methods").get_formatted_graph_data
        return list((await graph(UUID(dataset.id), await _default_user()))["nodes"])

    @_blocking
    async def _search(self, search: Search) -> list[Any]:
        where: dict[str, object]
        if isinstance(search.datasets, Dataset):
            where = {"dataset_ids": [UUID(search.datasets.id)]}
        else:
            where = {"datasets": list(search.datasets)}
        try:
            found = await self._cognee.search(
                query_text=search.query,
                query_type=self._cognee.SearchType[search.kind],
                top_k=search.top_k,
                session_id=search.session,
                **where,
            )
        except _part("modules.retrieval.exceptions.exceptions").NoDataError:
            return []
        return list(found)

    @_blocking
    async def _improve(self, dataset: str, session: str, lessons: Sequence[str]) -> None:
        cognee, user = self._cognee, await _default_user()
        await _part("modules.data.methods").create_authorized_dataset(dataset, user)
        for lesson in lessons:
            entry = cognee.TraceEntry(**trace_of(lesson))
            await cognee.remember(entry, dataset, session_id=session, self_improvement=False)
        result = await cognee.improve(dataset, session_ids=[session], review_conflicts=False)
        if result.status == "errored":
            raise CogneeRefusedError("Cognee's improve failed; the debug log says why")


class _Upload:
    """Given a string, Cognee would open it as a path or fetch it as a URL."""

    def __init__(self, document: Document) -> None:
        self.filename = f"{document.name}.txt"
        self.file = SpooledTemporaryFile()  # noqa: SIM115  # with no size limit it stays in memory
        self.file.write((document.text or "").encode())
        self.file.seek(0)


def _part(name: str) -> Any:
    return import_module(f"cognee.{name}")


def _config(store: str) -> Any:
    return _part(f"infrastructure.databases.{store}.config")


def _default_user() -> Any:
    return _part("modules.users.methods").get_default_user()


def _require_success(runs: Any) -> None:
    for run in runs.values() if isinstance(runs, dict) else [runs]:
        if run.status == "PipelineRunErrored":
            raise CogneeRefusedError("a pipeline of Cognee's failed; the debug log says why")
