"""When a repeat joins the memory that it repeats, and what it brings along."""

from dataclasses import replace

from memsieve.domain.memory import Kind, Memory, Origin, Source
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.verdicts.conflicts import ConflictState
from memsieve.firewall.verdicts.trust import is_founded
from memsieve.firewall.write.anchoring import joined
from memsieve.firewall.write.precedents import is_admins_word
from memsieve.text.terms import index_terms


def find_original(
    txn: Transaction, repeat: Memory, ids: list[str], supersedes: Memory | None = None
) -> Memory | None:
    """Which of `ids`, all of which say what `repeat` says, it may join."""
    alike = [m for m in txn.visible(ids) if _is_alike(txn, m, repeat, supersedes)]
    states = txn.link_graph.of(alike)
    joinable = [m for m in alike if _is_open(txn, m, states[m.id], repeat)]

    def distance(original: Memory) -> tuple[bool, bool, int]:
        is_reworded = original.own_words != repeat.own_words
        return is_reworded, bool(states[original.id].defeats), -original.arrival

    return min(joinable, key=distance, default=None)


def is_same_claim(original: Memory, repeat: Memory) -> bool:
    """Given that their words are the same."""
    return (
        not (original.kind is Kind.RECORD or original.derived_from)
        and (original.agents, original.person) == (repeat.agents, repeat.person)
        and not _differs_in_topic(original, repeat)
        # A line keeps its own heading, and bare words are not what a "Don't" says of them.
        and (
            original.fingerprint == repeat.fingerprint
            or not (repeat.context or original.is_negated)
        )
    )


def merge(txn: Transaction, original: Memory, repeat: Memory) -> str:
    may_change = txn.caller.is_admin or not original.is_protected
    merged = replace(
        original,
        kind=repeat.kind if may_change and original.kind is Kind.FACT else original.kind,
        expires_at=(repeat.expires_at if may_change else None) or original.expires_at,
        verified=original.verified or repeat.verified,
        fixed_trust=original.fixed_trust if repeat.fixed_trust is None else repeat.fixed_trust,
        reinforcements=max(original.reinforcements, repeat.reinforcements),
        subject=original.subject or (repeat.subject if may_change else None),
    )
    if may_change or repeat.cited("statement"):
        merged = joined(merged, repeat)
    txn.tables.memories.update(merged)
    if merged.subject and not original.subject:
        txn.tables.search.add_terms(original.id, index_terms(merged.subject))
    txn.tables.sources.put(original.id, original.scope, _source_after(original, repeat.sources[0]))
    return original.id


def _is_alike(
    txn: Transaction, original: Memory, repeat: Memory, supersedes: Memory | None
) -> bool:
    if not is_same_claim(original, repeat):
        return False
    if supersedes and supersedes.id == original.id and original.text != repeat.text:
        return False  # a correction of its case or spacing
    if original.overrulings():
        return True
    if original.has_expired(txn.now) or repeat.has_expired(txn.now):
        return original.expires_at == repeat.expires_at
    # Repeating a protected memory must not lend a writer's `supersedes` that memory's rank.
    is_lent = supersedes and supersedes.is_protected and original.is_protected
    if supersedes and is_lent and not is_admins_word(txn, repeat):
        return supersedes.id == original.id
    if (bool(original.secrets), original.injections) != (bool(repeat.secrets), repeat.injections):
        return False
    # The repeat of one that was voted down must not start afresh with a clean record.
    was_voted_down = is_founded(replace(original, feedback=())) and is_founded(repeat)
    return is_founded(original) == is_founded(repeat) or was_voted_down


def _differs_in_topic(original: Memory, repeat: Memory) -> bool:
    """ "Listens on 80" is two facts under two subjects. A file's subject is just its heading."""
    if original.source_names(Origin.FILE) or repeat.source_names(Origin.FILE):
        return False
    if not (original.subject and repeat.subject):
        return False
    return original.subject.casefold() != repeat.subject.casefold()


def _is_open(txn: Transaction, original: Memory, state: ConflictState, repeat: Memory) -> bool:
    """A current memory is, and so is one that a repeat would only lose the same way again."""
    if original.overrulings():
        return not is_admins_word(txn, repeat)
    if repeat.is_retired():
        return False
    if original.is_retired():
        # A line that returns to a file finds what a person decided about it.
        was_decided = original.decisions or original.verified or original.released
        return bool(was_decided and repeat.files() and not state.defeats)
    if not state.is_beaten:
        # As a whole it would lose to what a person put in the place of one of its claims.
        is_outranked = any(win.winner.is_protected for win in state.cuts)
        is_overruled = original.overrulings(of_parts=True) and is_admins_word(txn, repeat)
        return not (is_outranked or is_overruled)
    is_refused = all(win.rule.awaits_ruling for win in state.defeats)
    return is_refused and not repeat.verified


def _source_after(original: Memory, new: Source) -> Source:
    for old in original.sources:
        redated = replace(old, first_at=new.first_at, last_at=new.last_at, line=new.line)
        if replace(redated, utc_offset=new.utc_offset) == new:
            latest = max(new, old, key=lambda source: source.last_at)
            return replace(latest, first_at=min(old.first_at, new.first_at), line=new.line)
    return new
