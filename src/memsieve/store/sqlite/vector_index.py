"""An in-memory copy of one namespace's vectors, kept current from the `vectors` table.

That table is also the change log: every write or deletion takes a new, higher `change` number, so
catching up with other processes is one indexed range read.
"""

import math
import threading
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from memsieve.store.search import Among
from memsieve.store.sql import Connection
from memsieve.store.sqlite.sign_codes import Rows, SignCodes
from memsieve.store.term_counts import Scopes
from memsieve.store.vectors import Vector, decode

_ROWS_A_STEP = 4096
_GONE = 0
# A unit vector's parts as 16-bit integers: half the memory of floats, and quick to turn back.
_SCALE = 32_767
_EXACT_UP_TO = 1_500
_SHORTLISTED_A_RESULT = 6


class VectorIndex:
    def __init__(self, namespace: str, model: str) -> None:
        self._namespace = namespace
        self._model = model
        self._lock = threading.Lock()
        self._group_numbers: dict[tuple[str, bool], int] = {}
        self._change = 0
        self._size = 0
        self._newest_passage = 0
        self._has_gaps = False
        self._matrix: NDArray[np.int16] = np.empty((0, 0), np.int16)
        self._passages = np.empty(0, np.int64)
        self._groups = np.empty(0, np.int32)
        self._owners = np.empty(0, np.int64)
        self._codes: SignCodes | None = None

    def nearest(
        self, db: Connection, vector: Vector, among: Among, limit: int, without: Sequence[int] = ()
    ) -> dict[int, float]:
        """Cosines by passage, best first. Among many rows, only a shortlist is scored exactly."""
        with self._lock:
            self._catch_up(db)
            size, matrix, passages = self._size, self._matrix, self._passages
            wanted = self._wanted(among.view.scopes, among.claims_only)
            if owners := among.owners:
                is_theirs = np.isin(self._owners[:size], owners, kind="sort")
                wanted = is_theirs if wanted is None else wanted & is_theirs
            if without:
                is_left = np.isin(passages[:size], without, invert=True)
                wanted = is_left if wanted is None else wanted & is_left
            count = size if wanted is None else int(np.count_nonzero(wanted))
            shortlist = max(_SHORTLISTED_A_RESULT * limit, 4 * math.isqrt(count))
            codes = self._current_codes() if count > max(_EXACT_UP_TO, 2 * shortlist) else None
        if codes is not None:
            rows = codes.closest(vector * _SCALE, size, wanted, shortlist)
        else:
            rows = np.arange(size) if wanted is None else np.flatnonzero(wanted)
        if not len(rows):
            return {}
        cosines = _cosines(matrix, rows, vector)
        best = np.argpartition(-cosines, min(limit, len(rows)) - 1)[:limit]
        best = best[np.argsort(-cosines[best], kind="stable")]
        return dict(zip(passages[rows[best]].tolist(), cosines[best].tolist(), strict=True))

    def _wanted(self, scopes: Scopes, claims_only: bool) -> NDArray[np.bool_] | None:
        """None for every row."""
        numbers = self._group_numbers
        kinds = (True,) if claims_only else (True, False)
        if scopes is None:
            groups = [number for (_, is_claim), number in numbers.items() if is_claim in kinds]
        else:
            groups = [
                numbers[s, kind] for s in set(scopes) for kind in kinds if (s, kind) in numbers
            ]
        if len(groups) == len(numbers):
            return self._groups[: self._size] != _GONE if self._has_gaps else None
        is_wanted = np.zeros(len(numbers) + 1, np.bool_)
        is_wanted[groups] = True
        return is_wanted.take(self._groups[: self._size])

    def _current_codes(self) -> SignCodes:
        if self._codes is None:
            self._codes = SignCodes(self._matrix[: self._size], len(self._matrix))
        self._codes.extend(self._matrix[: self._size])
        return self._codes

    def _catch_up(self, db: Connection) -> None:
        changes = db.stream(
            "SELECT v.change, v.passage_id, p.scope, p.is_claim, v.vector, p.owner FROM vectors v"
            " LEFT JOIN passages p ON p.id = v.passage_id AND p.model = ?"
            " WHERE v.namespace = ? AND v.change > ? ORDER BY v.change",
            self._model,
            self._namespace,
            self._change,
        )
        known, newest_known = self._size, self._newest_passage
        while rows := list(islice(changes, _ROWS_A_STEP)):
            if older := [row[1] for row in rows if row[1] <= newest_known]:
                changed = np.isin(self._passages[:known], older)
                self._groups[:known][changed] = _GONE
                self._matrix[:known][changed] = 0
                self._has_gaps = True
            if live := [row for row in rows if row[2] is not None and row[4] is not None]:
                self._append(live)
            self._change = rows[-1][0]

    def _append(self, rows: list[tuple[int, int, str, int, bytes, int]]) -> None:
        _, passages, scopes, is_claim, blobs, owners = zip(*rows, strict=True)
        vectors = decode(list(blobs))
        start, stop = self._size, self._size + len(rows)
        if stop > len(self._passages):
            self._grow(stop + stop // 2, vectors.shape[1])
        self._matrix[start:stop] = np.rint(vectors.clip(-1, 1) * _SCALE)
        self._passages[start:stop] = passages
        self._owners[start:stop] = owners
        numbers = self._group_numbers
        self._groups[start:stop] = [
            numbers.setdefault(group, len(numbers) + 1)
            for group in zip(scopes, map(bool, is_claim), strict=True)
        ]
        self._newest_passage = max(self._newest_passage, *passages)
        self._size = stop

    def _grow(self, capacity: int, dimensions: int) -> None:
        matrix = np.zeros((capacity, dimensions), np.int16)
        if self._size:
            matrix[: self._size] = self._matrix[: self._size]
        self._matrix = matrix
        self._passages = np.resize(self._passages, capacity)
        self._groups = np.resize(self._groups, capacity)
        self._owners = np.resize(self._owners, capacity)
        # They are made anew around the new mean.
        self._codes = None


def _cosines(matrix: NDArray[np.int16], rows: Rows, vector: Vector) -> Vector:
    scaled = (vector / _SCALE).astype(np.float32)
    steps = (rows[start : start + _ROWS_A_STEP] for start in range(0, len(rows), _ROWS_A_STEP))
    # einsum, not `@`: BLAS would start threads that spin against the embedder's.
    return np.concatenate(
        [np.einsum("ij,j->i", matrix[step].astype(np.float32), scaled) for step in steps]
    )
