"""Erasure's way past the gate: it has to find and rewrite every text, whatever its verdict."""

from collections.abc import Collection
from contextlib import AbstractContextManager

from memsieve.firewall.core import Firewall
from memsieve.firewall.read.recall import Recall
from memsieve.firewall.suppression import digest, pseudonym
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.forget import remove
from memsieve.firewall.write.indexing import reindex

__all__ = ["ErasureDoor", "Recall", "Transaction", "digest", "pseudonym", "remove"]


class ErasureDoor:
    def __init__(self, firewall: Firewall) -> None:
        self._firewall = firewall
        self.caller = firewall.caller
        self.store = firewall.store
        self.models = firewall.models
        self.settings = firewall.settings
        self.mirror = firewall.mirror

    def reading(self) -> AbstractContextManager[Transaction]:
        return self._firewall.reading()

    def writing(self, generation: int | None = None) -> AbstractContextManager[Transaction]:
        return self._firewall.writing(generation)

    def reindex(self, txn: Transaction, ids: Collection[str]) -> None:
        reindex(txn.tables, ids, self.models)
