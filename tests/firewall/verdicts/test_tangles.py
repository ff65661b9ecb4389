"""Random tangles of links, checked against what holds for every one."""

from datetime import UTC, datetime, timedelta

from faults.effort import embedded_unless_hunting
from hypothesis import given, settings, strategies as st

from memsieve.domain.access import View
from memsieve.domain.memory import Kind, Link, LinkKind, Memory, Origin, Source
from memsieve.firewall.verdicts.conflicts import Rule, head_of
from memsieve.firewall.verdicts.link_graph import LinkGraph
from memsieve.store.store import Store

pytestmark = embedded_unless_hunting

START = datetime(2026, 1, 1, tzinfo=UTC)
SIZE = 6
KINDS = list(LinkKind)[: list(LinkKind).index(LinkKind.RELEASE)]

traits = st.tuples(st.integers(0, 2), st.booleans(), st.sampled_from([None, 0.1, 0.45, 0.9]))
links = st.tuples(st.integers(0, SIZE - 1), st.integers(0, SIZE - 1), st.sampled_from(KINDS))


def memory(number, day, verified, trust):
    at = START + timedelta(days=day)
    source = Source(Origin.AGENT, "bot", "", at, at)
    fields = {"verified": verified, "fixed_trust": trust}
    return Memory(str(number), "s", Kind.FACT, "text", "", "bot", at, (source,), **fields)


@settings(max_examples=150)
@given(st.lists(traits, min_size=SIZE, max_size=SIZE), st.lists(links, max_size=14))
def test_any_tangle_of_links_settles_the_same_from_every_start_and_leaves_a_winner(
    all_traits, some
):
    store = Store(None)
    with store.write("n") as tables:
        for number, each in enumerate(all_traits):
            made = memory(number, *each)
            tables.memories.add(made, judged=True)
            tables.sources.put(made.id, made.scope, made.sources[0])
        for source, target, kind in some:
            if source != target:
                tables.links.add(Link(str(source), str(target), kind, START, "bot"))
        memories = tables.memories.load([str(number) for number in range(SIZE)])
        together = LinkGraph(tables, View(), START, None).of(memories)
        for each in memories:
            alone = LinkGraph(tables, View(), START, None).of([each])
            assert alone[each.id].defeats == together[each.id].defeats
            assert sorted(alone[each.id].disputed_with) == sorted(together[each.id].disputed_with)
            assert not together[head_of(each.id, together)].defeats
            unruled = (w for w in together[each.id].defeats if w.rule > Rule.ADMIN_SUPERSEDES)
            assert all(win.winner.fixed_trust != 0.1 for win in unruled)
    store.close()
