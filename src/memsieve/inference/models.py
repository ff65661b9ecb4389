"""The models of one process. Each loads on first use, and its failure is reported, not fatal."""

import copy
import hashlib
import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Generic, TypeVar

from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.settings import Settings
from memsieve.inference.embedder import MINILM, Embedder, MiniLmEmbedder, Vectors
from memsieve.inference.judge.interface import REVISION, Pair, Relation
from memsieve.inference.judge.local import LocalJudge
from memsieve.inference.judge.network import MANIFEST_FILE, PACKAGED_MODEL
from memsieve.inference.judge.recent import RecentJudgements
from memsieve.inference.llm import open_llm
from memsieve.inference.llm.interface import Llm
from memsieve.inference.llm.judge import second_opinions
from memsieve.inference.multilingual import MULTILINGUAL, MultilingualEmbedder

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60
_WAIT_FOR_LOAD_SECONDS = 20

Model = TypeVar("Model")
Answer = TypeVar("Answer")


class Lazy(Generic[Model]):
    def __init__(self, name: str, load: Callable[[], Model], meanwhile: str) -> None:
        self.name = name
        self.problem: str | None = None
        self._load = load
        self._meanwhile = meanwhile
        self._model: Model | None = None
        self._retry_at = 0.0
        self._loading = threading.Lock()

    def use(
        self, work: Callable[[Model], Answer], wait: float = _WAIT_FOR_LOAD_SECONDS
    ) -> Answer | None:
        """None if the model cannot be had. After a failure it is left alone for a minute."""
        if time.monotonic() < self._retry_at:
            return None
        try:
            if (model := self._model or self._loaded(wait)) is None:
                return None
            answer = work(model)
        except ModelUnavailableError as error:
            self._fail(error)
            return None
        self.problem = None
        return answer

    def load(self, wait: float = _WAIT_FOR_LOAD_SECONDS) -> bool:
        """`wait` limits the wait for another thread that is already loading it."""
        if self._model is not None:
            return time.monotonic() >= self._retry_at
        return self.use(lambda _: True, wait) is not None

    def _loaded(self, wait: float) -> Model | None:
        if not self._loading.acquire(timeout=wait):
            self.problem = f"{self.name} is still loading. {self._meanwhile}"
            return None
        try:
            if self._model is None and time.monotonic() >= self._retry_at:
                self._model = self._load()
        except ModelUnavailableError as error:
            self._fail(error)
        finally:
            self._loading.release()
        return self._model

    def _fail(self, error: ModelUnavailableError) -> None:
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        self.problem = f"{self.name} is unavailable: {error}. {self._meanwhile}"
        log.warning("%s", self.problem)


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        local = MULTILINGUAL if settings.embedder == "multilingual" else MINILM
        self.embedder: Lazy[Embedder] = Lazy(
            settings.embeddings.model if settings.embeddings else local,
            self._load_embedder,
            "Recall runs on keywords alone, and new memories are embedded once it is back.",
        )
        self.judge = Lazy(
            "The conflict judge",
            LocalJudge,
            "A new memory that resembles a stored one is withheld until it is back.",
        )
        self._recent, self.asker = RecentJudgements(), ""
        self.llm: Lazy[Llm] | None = None
        if settings.llm is not None:
            self.llm = Lazy(
                f"The LLM ({settings.llm.provider})",
                partial(open_llm, settings.llm),
                "Local verdicts stand, and distilling goes on without it.",
            )

    @property
    def problems(self) -> list[str]:
        models = (self.embedder, self.judge, self.llm)
        return [model.problem for model in models if model and model.problem]

    @cached_property
    def judge_version(self) -> str:
        """Known without loading the judge, since every request asks. Empty if it is missing."""
        try:
            manifest = (PACKAGED_MODEL / MANIFEST_FILE).read_text(encoding="utf-8")
        except (OSError, UnicodeError):
            return ""
        return hashlib.sha256(f"{REVISION} {manifest}".encode()).hexdigest()[:12]

    def embed(self, texts: Sequence[str]) -> Vectors | None:
        return self.embedder.use(lambda embedder: embedder.embed(texts))

    def remembering(self, asker: str) -> "Models":
        """The same models, which do not judge again a pair that `asker` has lately had judged."""
        models = copy.copy(self)
        models.asker = asker
        return models

    def compare(self, pairs: Sequence[Pair], *, ask_llm: bool) -> list[Relation] | None:
        if self.asker:
            relations = self.judge.use(lambda j: self._recent.judge(j.judge, pairs, self.asker))
        else:
            relations = self.judge.use(lambda judge: judge.judge(pairs))
        if relations is None or not ask_llm or self.llm is None:
            return relations
        doubted = [p for p, r in zip(pairs, relations, strict=True) if r is Relation.DOUBT]
        if doubted and (settled := self.llm.use(lambda llm: second_opinions(llm, doubted))):
            answers = iter(settled)
            return [next(answers) if r is Relation.DOUBT else r for r in relations]
        return relations

    def _load_embedder(self) -> Embedder:
        if self._settings.embedder == "multilingual":
            return MultilingualEmbedder(self._settings.model_folder)
        if self._settings.embeddings is None:
            return MiniLmEmbedder(self._settings.model_folder)
        from memsieve.inference.remote_embedder import RemoteEmbedder

        return RemoteEmbedder(self._settings.embeddings)
