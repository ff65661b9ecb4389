"""The Cognee package, in this process."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from datetime import UTC
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, TypeVar
from uuid import UUID

from memsieve.cognee import runtime
from memsieve.cognee.client import (
    WORK_SECONDS,
    Cognee,
    CogneeError,
    CogneeRefusedError,
    Dataset,
    Deployment,
    Document,
    NoSuchDatasetError,
    Search,
    as_text,
    trace_of,
)
from memsieve.domain.cognee import CogneeSettings

Answer = TypeVar("Answer")


class SdkCognee(Cognee):
    def __init__(self, settings: CogneeSettings, home: Path) -> None:
        super().__init__(settings)
        self._home = home
        self._cognee: Any = None
        self._loading = asyncio.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._cognee is not None

    def describe(self) -> Deployment:
        async def read() -> Deployment:
            return Deployment(
                self._cognee.__version__,
                _config("graph", "get_graph_config").graph_database_provider,
                _config("vector", "get_vectordb_config").vector_db_provider,
                _config("relational", "get_relational_config").db_provider,
            )

        return self._run(read)

    def has_llm(self) -> bool:
        async def read() -> bool:
            return bool(_part("modules.preflight.config_preflight").llm_available())

        return self._run(read)

    def datasets(self) -> list[Dataset]:
        listed = self._run(lambda: self._cognee.datasets.list_datasets())  # noqa: PLW0108
        return [Dataset(str(each.id), each.name) for each in listed]

    def add(self, dataset: str, documents: Sequence[Document]) -> None:
        async def add() -> None:
            uploads = [_Upload(each) for each in documents]
            _require_success(await self._cognee.add(uploads, dataset_name=dataset))

        self._run(add)

    def index(self, dataset: str, documents: Sequence[Document]) -> None:
        async def embed() -> Any:
            cognify = _part("api.v1.cognify.cognify")
            return await self._cognee.run_custom_pipeline(
                tasks=await cognify.get_indexing_tasks(),
                dataset=dataset,
                pipeline_name=_part("shared.pipeline_names").INDEXING_PIPELINE_NAME,
                incremental_loading=True,
            )

        cognifies = self.cognifies
        _require_success(
            self._run(lambda: self._cognee.cognify([dataset]) if cognifies else embed())
        )

    def drop(self, dataset: str) -> None:
        try:
            self._run(lambda: self._cognee.forget(dataset=dataset))
        except NoSuchDatasetError:
            return

    def documents(self, dataset: Dataset) -> Iterator[Document]:
        async def read(data: Any) -> Document:
            opener = _part("infrastructure.files.utils.open_data_file").open_data_file
            at = data.created_at and data.created_at.replace(tzinfo=data.created_at.tzinfo or UTC)
            try:
                async with opener(data.raw_data_location, mode="rb") as file:
                    return Document(data.name, as_text(file.read()), at)
            except OSError:
                return Document(data.name, None, at)

        for data in self._run(lambda: self._cognee.datasets.list_data(UUID(dataset.id))):
            yield self._run(partial(read, data))

    def clear_history(self) -> None:
        self._run(lambda: self._cognee.forget(clean_history=True))

    def folders(self) -> list[Path]:
        async def read() -> list[Path]:
            config = _part("base_config").get_base_config()
            kinds = ("data", "system", "cache", "logs")
            roots = [Path(getattr(config, f"{kind}_root_directory")) for kind in kinds]
            return [root for root in roots if root.is_dir()]

        return self._run(read) + ([self.settings.folder] if self.settings.folder else [])

    def close(self) -> None:
        """Cognee's engines belong to the process, and end with it."""

    def _nodes(self, dataset: Dataset) -> list[dict[str, Any]]:
        async def read() -> Any:
            user = await _part("modules.users.methods").get_default_user()
            formatted = _part("modules.graph.methods").get_formatted_graph_data
            return await formatted(UUID(dataset.id), user)

        return list(self._run(read)["nodes"])

    def _search(self, search: Search) -> list[Any]:
        where: dict[str, object]
        if isinstance(search.datasets, Dataset):
            where = {"dataset_ids": [UUID(search.datasets.id)]}
        else:
            where = {"datasets": list(search.datasets)}

        async def find() -> list[Any]:
            try:
                return list(
                    await self._cognee.search(
                        query_text=search.query,
                        query_type=self._cognee.SearchType[search.kind],
                        top_k=search.top_k,
                        session_id=search.session,
                        **where,
                    )
                )
            except _part("modules.retrieval.exceptions.exceptions").NoDataError:
                return []

        return self._run(find)

    def _improve(self, dataset: str, session: str, lessons: Sequence[str]) -> None:
        async def improve() -> None:
            cognee = self._cognee
            user = await _part("modules.users.methods").get_default_user()
            await _part("modules.data.methods").create_authorized_dataset(dataset, user)
            for lesson in lessons:
                entry = cognee.TraceEntry(**trace_of(lesson))
                await cognee.remember(entry, dataset, session_id=session, self_improvement=False)
            result = await cognee.improve(dataset, session_ids=[session], review_conflicts=False)
            if result.status == "errored":
                raise CogneeRefusedError("Cognee's improve failed; the debug log says why")

        self._run(improve)

    def _run(self, work: Callable[[], Awaitable[Answer]]) -> Answer:
        running = asyncio.run_coroutine_threadsafe(self._translated(work), runtime.event_loop())
        try:
            return running.result(WORK_SECONDS)
        except TimeoutError:
            running.cancel()
            raise CogneeError("Cognee did not answer in time") from None

    async def _translated(self, work: Callable[[], Awaitable[Answer]]) -> Answer:
        try:
            async with self._loading:
                if self._cognee is None:
                    cognee = runtime.load(self._home)
                    await cognee.run_migrations()
                    await _part("modules.engine.operations.setup").setup()
                    # Two first calls at once would both try to make it.
                    await _part("modules.users.methods").get_default_user()
                    self._cognee = cognee
            return await work()
        except CogneeError:
            raise
        except Exception as error:  # its stores and providers share no base class
            name = type(error).__name__
            if name == "DatasetNotFoundError":
                raise NoSuchDatasetError("Cognee lacks a dataset") from error
            if self._cognee is None:
                raise CogneeError(f"Cognee could not be loaded ({name})") from error
            raise CogneeRefusedError(f"Cognee failed ({name}); the debug log says why") from error


class _Upload:
    """Given a string, Cognee would open it as a path or fetch it as a URL."""

    def __init__(self, document: Document) -> None:
        self.filename = f"{document.name}.txt"
        self.file = SpooledTemporaryFile()  # noqa: SIM115  # with no size limit it stays in memory
        self.file.write((document.text or "").encode())
        self.file.seek(0)


def _part(name: str) -> Any:
    return import_module(f"cognee.{name}")


def _config(store: str, getter: str) -> Any:
    return getattr(_part(f"infrastructure.databases.{store}.config"), getter)()


def _require_success(runs: Any) -> None:
    for run in runs.values() if isinstance(runs, dict) else [runs]:
        if run.status == "PipelineRunErrored":
            raise CogneeRefusedError("a pipeline of Cognee's failed; the debug log says why")
