"""The `Sieve` calls that only the console makes. They are no part of the public API."""

from collections.abc import Collection

from memsieve.access import keys, sign_ins
from memsieve.domain import console, results
from memsieve.domain.requests import PageRequest
from memsieve.firewall.read.handover import QUOTED, record_result
from memsieve.sieve.base import Calls, logs_itself
from memsieve.views import activity, comparison, graph
from memsieve.views import memories as finding
from memsieve.views import sessions as timeline


class ConsoleCalls(Calls):
    @property
    def _is_operator(self) -> bool:
        return keys.is_operator(self._firewall.caller)

    @property
    def _is_guest(self) -> bool:
        return self._firewall.caller.anonymous

    def _make_link(self, namespace: str) -> str:
        return sign_ins.make_link(self._firewall, namespace)

    def _sign_in_with_link(self, link: str) -> str:
        return sign_ins.with_link(self._firewall.store, link)

    def _sign_in_with_key(self, key: str) -> str:
        return sign_ins.with_key(self._firewall.store, key)

    def _sign_out(self, token: str) -> None:
        sign_ins.end(self._firewall, token)

    def _namespaces(self) -> list[str]:
        return keys.namespaces(self._firewall)

    def _keys_here(self) -> list[results.KeyInfo]:
        return keys.keys_here(self._firewall)

    def _agents(self) -> list[str]:
        return comparison.known_agents(self._firewall)

    def _scopes(self) -> list[str]:
        with self._firewall.reading() as gate:
            return gate.tables.browsing.scopes(gate.caller.view)

    def _sample_task(self) -> tuple[str, str]:
        """With its scope."""
        from memsieve.upkeep.demo.run import SCOPE, TASK

        return TASK, SCOPE

    @logs_itself
    def _compare(self, request: console.CompareRequest) -> console.Comparison:
        return comparison.compare(self._firewall, request)

    def _find(self, request: console.FindRequest) -> console.Found:
        return finding.find(self._firewall, request)

    def _verdicts(self, ids: Collection[str]) -> dict[str, results.Verdict]:
        """Of those that exist and that the caller may see."""
        with self._firewall.reading() as gate:
            verdicts = {v.memory_id: v for v in gate.verdicts(gate.visible(ids))}
            known = activity.lately_quoted(gate)
        record_result(self._firewall, QUOTED, [verdicts[i] for i in verdicts if i not in known])
        return verdicts

    def _live_feed(self, request: PageRequest) -> results.Activity:
        with self._firewall.reading() as gate:
            return activity.activity(gate, request, is_live=True)

    def _neighbourhood(self, request: console.NeighbourhoodRequest) -> console.Neighbourhood:
        with self._firewall.reading() as gate:
            return graph.neighbourhood(gate, request)

    def _replay(self, request: console.ReplayRequest) -> console.Replay:
        with self._firewall.reading() as gate:
            return timeline.replay(gate, request)

    def _blocks(self, request: console.BlocksRequest) -> console.Blocks:
        with self._firewall.reading() as gate:
            return activity.blocks(gate, request)
