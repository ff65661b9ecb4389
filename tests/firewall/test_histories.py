"""Random histories of agents, files and a person, against what holds for every history."""

import json
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count

import pytest
from faults.effort import EFFORT, embedded_unless_hunting
from faults.stock import assert_sound
from hypothesis import HealthCheck, Phase, seed, settings, strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from impact.samples import dbt
from support import PLANTED, fake_token, use_database

from memsieve import ConflictError, ErasedPersonError, ForbiddenError, Sieve

pytestmark = embedded_unless_hunting

TOPICS = ("Kiln listens on port {}.", "The invoice limit is {} euros.")
PERSON, PERSON_ID = "Zofia Quenneville", "c-1"
DROP = ("orders", "discount_amount", "drop")
QUERY = "Kiln port, invoice limit, locker and badge"
LONG_AGO = datetime(2026, 1, 1, tzinfo=UTC)

topics = st.sampled_from(TOPICS)
agents = st.sampled_from(["ada", "bo"])
files = st.sampled_from(["CLAUDE.md", "AGENTS.md"])
headings = st.sampled_from(["", "# Setup\n", "# Operations\n", "# Shop\n## Notes\n"])
picks = st.integers(0, 11)


@dataclass(eq=False)
class Note:
    """Some words, in however many memories. No other words have their `value`."""

    topic: str
    value: str
    is_flawed: bool = False
    is_forgotten: bool = False
    only_for: str | None = None
    beaten_by: "set[Note]" = field(default_factory=set)
    """By a person's decision."""
    is_unknown: bool = False
    """A person decided on one of several memories with these words, so the rest may differ."""

    @property
    def text(self):
        return self.topic.format(self.value)

    @property
    def is_out(self):
        return not self.is_unknown and (self.is_flawed or self.is_forgotten or self.beaten_by)


class History(RuleBasedStateMachine):
    """The real store and models beside a list of notes. The values of one topic all conflict."""

    def __init__(self, folder, new_home):
        super().__init__()
        self.folder, self.new_home = folder, new_home
        folder.mkdir()
        self.open(new_home())
        self.notes, self.values, self.names = [], map(str, count(7410)), map(str, count())
        self.lines = {"CLAUDE.md": {}, "AGENTS.md": {}}
        self.upheld = {}
        """For a topic, the memory that a person chose last."""
        self.latest = {}
        """For a topic that has had only plain writes, the last of them."""
        self.tangled = set()
        self.incident = self.backup = None
        self.has_person = self.is_erased = False

    def open(self, home):
        self.admin = Sieve.open(home)
        self.agents = {name: Sieve.open(home, agent=name) for name in ("ada", "bo")}

    def teardown(self):
        assert_sound(self.admin)
        self.close()

    def close(self):
        for each in (self.admin, *self.agents.values()):
            each.close()

    def new(self, topic):
        self.notes.append(Note(topic, next(self.values)))
        return self.notes[-1]

    def stored(self, topic=None):
        """(memory, note), oldest first."""
        memories = self.admin.memories(limit=1000).memories[::-1]
        notes = [n for n in self.notes if topic in (None, n.topic) and not n.is_flawed]
        return [(m, note) for m in memories for note in notes if note.text in m.text]

    def decide_on(self, *notes):
        """A person is about to. What was known of the topic's outcome no longer holds."""
        stored = [note for _, note in self.stored()]
        for note in notes:
            note.is_unknown |= stored.count(note) > 1
            self.upheld.pop(note.topic, None)
            self.tangled.add(note.topic)

    def said_again(self, pick):
        """Nobody can know of reserved words, and saying them anew is no leak."""
        return choose([n for n in self.notes if not (n.is_flawed or n.only_for)], pick)

    def write_file(self, name, heading):
        lines = "".join(f"- {note.text}\n" for note in self.lines[name].values())
        person = f"- {PERSON} has the spare key.\n" * self.has_person
        (self.folder / name).write_text(f"{heading}{lines}{person}- Be brief.\n", encoding="utf-8")
        self.tangled |= self.lines[name].keys()
        assert self.admin.import_paths(self.folder / name, scope="default").problems == []

    def forget_upheld_lines_that_are_gone(self):
        for topic, upheld in list(self.upheld.items()):
            if "Gone from" in (self.admin.memory(upheld).block_reason or ""):
                del self.upheld[topic]

    @initialize(from_a_file=st.booleans(), heading=headings)
    def start_with_a_conflict(self, from_a_file, heading):
        self.remember(TOPICS[0], "ada")
        if from_a_file:
            self.lines["CLAUDE.md"][TOPICS[1]] = self.new(TOPICS[1])
            self.edit_a_line("CLAUDE.md", TOPICS[0], heading)
        else:
            self.remember(TOPICS[0], "bo")

    @rule(topic=topics, agent=agents)
    def remember(self, topic, agent):
        said = self.agents[agent].remember(self.new(topic).text)
        self.latest[topic] = said.memory_id
        upheld = self.admin.memory(self.upheld[topic]) if topic in self.upheld else None
        # Under a heading, the judge may only doubt.
        if upheld and upheld.subject is None and upheld.agents in ([], [agent]):
            assert not said.verdict.passed
            assert said.memory_id in self.admin.review(limit=1000).model_dump_json()

    @rule(pick=picks, way=st.sampled_from(["ada", "bo", "session", "rows"]))
    def repeat(self, pick, way):
        if (note := self.said_again(pick)) is None:
            return
        self.tangled.add(note.topic)
        if way == "session":
            memories = [{"text": note.text}]
            session = {"session_id": next(self.names), "task": "Tune", "memories": memories}
            self.admin.ingest(session | {"events": []})
        elif way == "rows":
            path = self.folder / f"{next(self.names)}.jsonl"
            path.write_text(json.dumps({"text": note.text}), encoding="utf-8")
            self.admin.import_paths(path, scope="default")
        else:
            self.agents[way].remember(note.text)

    @rule(pick=picks, deed=st.sampled_from(["supersede", "report", "forget"]))
    def challenge(self, pick, deed):
        if (found := choose(self.stored(), pick)) is None:
            return
        (memory, note), ada = found, self.agents["ada"]
        self.tangled.add(note.topic)
        if deed == "supersede":
            ada.remember(self.new(note.topic).text, supersedes=memory.memory_id)
        elif deed == "report":
            ada.feedback(memory.memory_id, "wrong")
        else:
            with suppress(ForbiddenError):
                ada.forget(memory.memory_id)

    @rule(topic=topics, traits=st.sampled_from([{"trust_score": 0.45}, {"created_at": LONG_AGO}]))
    def remember_as_the_admin(self, topic, traits):
        self.decide_on(note := self.new(topic))
        self.admin.remember(note.text, **traits)

    @rule(topic=topics, flaw=st.sampled_from(["planted", "unfounded", "secret"]))
    def remember_what_is_blocked(self, topic, flaw):
        text = {"planted": f"{topic} {PLANTED}", "secret": f"Badge {{}} takes {fake_token()}"}
        note = self.new(text.get(flaw, topic))
        note.is_flawed = True
        self.admin.remember(note.text, trust_score=0.1 if flaw == "unfounded" else None)

    @rule(name=files, topic=topics, heading=headings)
    def edit_a_line(self, name, topic, heading):
        self.lines[name][topic] = self.new(topic)
        self.rename_the_heading(name, heading)

    @rule(name=files, pick=picks, heading=headings)
    def put_old_words_in_a_file(self, name, pick, heading):
        if note := self.said_again(pick):
            self.lines[name][note.topic] = note
            self.rename_the_heading(name, heading)

    @rule(name=files, heading=headings)
    def rename_the_heading(self, name, heading):
        self.write_file(name, heading)
        self.forget_upheld_lines_that_are_gone()

    @rule(heading=headings)
    def copy_the_file(self, heading):
        self.lines["AGENTS.md"] = dict(self.lines["CLAUDE.md"])
        self.rename_the_heading("AGENTS.md", heading)

    @rule(pick=picks)
    def correct(self, pick):
        if (found := choose(self.stored(), pick)) is None:
            return
        memory, old = found
        self.decide_on(old)
        new = self.new(old.topic)
        said = self.admin.remember(new.text, supersedes=memory.memory_id)
        old.beaten_by.add(new)
        new.only_for = "ada" if memory.agents else None
        self.upheld[old.topic] = said.memory_id

    @rule(pick=picks)
    def forget(self, pick):
        if found := choose(self.stored(), pick):
            self.decide_on(found[1])
            self.admin.forget(found[0].memory_id)
            found[1].is_forgotten = True

    @rule(pick=picks)
    def reserve(self, pick):
        if found := choose(self.stored(), pick):
            self.decide_on(found[1])
            self.admin.update(found[0].memory_id, agents=["ada"])
            found[1].only_for = "ada"

    @rule(topic=topics, pick=picks, other=picks, ruling=st.sampled_from(["keep", "keep_both"]))
    def rule_on_a_pair(self, topic, pick, other, ruling):
        stored = self.stored(topic)
        if len(stored) < 2:
            return
        (kept, winner), (rival, loser) = choose(stored, pick), choose(stored, other)
        if winner is loser:
            return
        self.decide_on(winner, loser)
        verdict = self.admin.settle(kept.memory_id, ruling, other_id=rival.memory_id)
        winner.beaten_by.discard(loser)
        (loser.beaten_by.add if ruling == "keep" else loser.beaten_by.discard)(winner)
        if ruling == "keep" and verdict.passed:
            self.upheld[topic] = kept.memory_id

    @rule(pick=picks)
    def restore_a_memory(self, pick):
        if (found := choose(self.stored(), pick)) is None:
            return
        memory, note = found
        with suppress(ConflictError):
            assert self.admin.settle(memory.memory_id, "keep").passed
            self.decide_on(note)
            note.beaten_by, note.is_forgotten = set(), False
            self.upheld[note.topic] = memory.memory_id

    @rule(pick=picks, rulings=st.lists(st.sampled_from(["keep", "keep_both", "release"])))
    def rule_and_undo_step_by_step(self, pick, rulings):
        memory_id = choose(self.admin.memories(limit=1000).memories, pick)
        earlier = []
        for ruling in rulings[:3] if memory_id else ():
            before = self.admin.memories(limit=1000)
            with suppress(ConflictError):
                self.admin.settle(memory_id.memory_id, ruling)
                earlier.append(before)
        for before in reversed(earlier):
            self.admin.settle(memory_id.memory_id, "undo")
            assert self.admin.memories(limit=1000) == before

    @rule()
    def approve_a_change_or_object_to_it(self):
        if self.incident is None:
            self.admin.import_catalog(dbt(self.folder / "target"))
            self.incident = self.admin.approve_impact(self.admin.impact(*DROP).run_id).memory_id
        scope = self.admin.memory(self.incident).scope
        self.agents["bo"].remember("Do not drop orders.discount_amount.", scope=scope)

    @rule(name=files, heading=headings)
    def meet_or_erase_a_person(self, name, heading):
        with pytest.raises(ErasedPersonError) if self.is_erased else nullcontext():
            self.admin.remember(f"{PERSON} has locker 9.", kind="record", person=PERSON_ID)
        if self.has_person and not self.is_erased:
            self.is_erased = True
            assert self.admin.erase(PERSON, person=PERSON_ID).verdict == "verified"
        self.has_person = True
        self.rename_the_heading(name, heading)

    @rule()
    def back_up_or_restore(self):
        if self.backup is None:
            self.backup = self.folder / f"{next(self.names)}.backup"
            self.admin.backup(self.backup)
        else:
            self.admin.restore(self.backup, confirm=True)
            self.tangled |= set(TOPICS)
            self.forget_upheld_lines_that_are_gone()

    @rule()
    def move_by_export(self):
        path, before = self.folder / "export.jsonl", self.admin.memories(limit=1000)
        path.write_text("".join(f"{line}\n" for line in self.admin.export()), encoding="utf-8")
        self.close()
        self.open(self.new_home())
        self.backup = None
        assert self.admin.import_paths(path).problems == []
        assert self.admin.memories(limit=1000) == before

    @invariant()
    def packs_agree_with_the_model(self):
        for agent, sieve in self.agents.items():
            pack = sieve.pack(QUERY, top_k=100)
            seen = sieve.memories(limit=1000)
            passing = {each.memory_id: each.text for each in seen.memories if each.passed}
            assert set(pack.included) <= set(passing)
            assert not (self.is_erased and "Quenneville" in seen.model_dump_json())
            assert self.incident is None or self.admin.memory(self.incident).passed
            for note in self.notes:
                if note.is_out:
                    assert not any(f" {note.value}" in text for text in passing.values())
                if note.only_for not in (None, agent) and not note.is_unknown:
                    assert f" {note.value}" not in pack.model_dump_json() + seen.model_dump_json()
            for topic in TOPICS:
                self.check_topic(topic, agent, pack, seen.memories)

    def check_topic(self, topic, agent, pack, seen):
        notes = [note for note in self.notes if note.topic == topic and not note.is_flawed]
        sides = [each for each in seen if any(note.text in each.text for note in notes)]
        packed = [each.memory_id for each in sides if each.memory_id in pack.included]
        if self.upheld.get(topic) in [each.memory_id for each in sides]:
            assert self.upheld[topic] in packed
        if topic in self.latest and topic not in self.tangled:
            assert packed == [self.latest[topic]]
        # A chain of defeats ends at a memory that nothing defeats.
        by_id = {each.memory_id: each for each in seen}
        for each in sides:
            assert each.replaced_by is None or by_id[each.replaced_by].replaced_by is None


def choose(items, pick):
    return items[-1 - pick % len(items)] if items else None


@pytest.mark.parametrize("number", range(4))
def test_no_history_undoes_a_decision_or_packs_what_is_blocked_or_hidden(
    sieve, engine, request, tmp_path, number
):
    folders = (tmp_path / f"history-{each}" for each in count())

    def new_home():
        if engine == "sqlite":
            return next(folders)
        return use_database(next(folders), request.getfixturevalue("cluster").new_schema())

    effort = settings(
        max_examples=10 * EFFORT,
        stateful_step_count=25,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # shrinking one history takes minutes
    )
    machine = seed(number)(lambda: History(next(folders), new_home))
    run_state_machine_as_test(machine, settings=effort)
