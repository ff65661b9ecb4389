"""The judge's latest findings, for callers who screen much the same memories on every read."""

import hmac
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence

from memsieve.inference.judge.interface import Pair, Relation

_MOST_PAIRS = 50_000


class RecentJudgements:
    """Holds no text: a pair is known by a hash whose key lives and ends with this object."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._known: OrderedDict[bytes, Relation] = OrderedDict()
        self._lock = threading.Lock()

    def judge(
        self, judge: Callable[[Sequence[Pair]], list[Relation]], pairs: Sequence[Pair], asker: str
    ) -> list[Relation]:
        """Askers share nothing, or a quick reply would tell one what another had sent."""
        digests = {
            pair: hmac.digest(self._key, ascii((asker, pair.older, pair.newer)).encode(), "sha256")
            for pair in pairs
        }
        with self._lock:
            found = {p: self._known[each] for p, each in digests.items() if each in self._known}
        if new := [pair for pair in digests if pair not in found]:
            found.update(zip(new, judge(new), strict=True))
        with self._lock:
            for pair, digest in digests.items():
                self._known[digest] = found[pair]
                self._known.move_to_end(digest)
            while len(self._known) > _MOST_PAIRS:
                self._known.popitem(last=False)
        return [found[pair] for pair in pairs]
