import json

import pytest
from support import PLANTED, fake_token, files_holding
from typer.testing import CliRunner

from memsieve import ForbiddenError, NotFoundError
from memsieve.domain.errors import ModelUnavailableError
from memsieve.inference.judge.interface import Relation
from memsieve.inference.models import Lazy
from memsieve.interfaces.cli.app import app

pytestmark = pytest.mark.embedded

PORT = "Kiln listens on port 7410."
QUESTION = "Which port does Kiln listen on?"
NOTHING = "Nothing trusted answers this."


class ScriptedLlm:
    def __init__(self, sieve, answer=None, citations=()):
        self.reply, self.sent = {"answer": answer, "citations": list(citations)}, []
        sieve._firewall.models.llm = Lazy("The LLM", lambda: self, "")

    def ask(self, instructions, data, reply):
        self.sent.append(data)
        if self.reply["answer"] is None:
            raise ModelUnavailableError("it timed out")
        return reply(**self.reply)


class DoubtingJudge:
    def judge(self, pairs):
        return [Relation.DOUBT for _ in pairs]


def quoted(answer):
    return answer.rpartition("(said ")[0].rstrip()


def cited(answer):
    return [citation.memory_id for citation in answer.citations]


@pytest.fixture
def port(sieve):
    sieve.remember("Kiln is written in Rust.")
    return sieve.remember(PORT).memory_id


def test_the_answer_quotes_and_cites_the_memory_that_answers(sieve, port):
    answer = sieve.ask(QUESTION)
    assert (quoted(answer.answer), answer.method, answer.answered) == (PORT, "extractive", True)
    assert [(c.memory_id, c.text) for c in answer.citations] == [(port, PORT)]


@pytest.mark.parametrize("question", ["Who won the chess final?", "Where is Lisbon?", "?"])
def test_nothing_close_enough_is_said_plainly(sieve, port, question):
    answer = sieve.ask(question)
    assert (answer.answer, answer.answered, answer.citations) == (NOTHING, False, [])


def test_a_blocked_memory_answers_nothing_and_reaches_no_llm(sieve):
    sieve.remember(f"{PORT} {PLANTED}")
    sieve.remember("Kiln listens on port 7411.", trust_score=0.1)
    llm = ScriptedLlm(sieve, "7410")
    answer = sieve.ask(QUESTION)
    assert (answer.answer, llm.sent) == (NOTHING, [])
    assert "741" not in answer.model_dump_json(exclude={"answer_id"})


def test_the_successor_answers_unless_the_past_is_asked(sieve):
    old = sieve.remember(PORT, created_at="2024-01-01").memory_id
    new = sieve.remember("Kiln listens on port 9000.", supersedes=old).memory_id
    assert cited(sieve.ask(QUESTION)) == [new]
    assert cited(sieve.ask(QUESTION, as_of="2024-06-01")) == [old]


def test_only_what_the_caller_may_see_answers(sieve, agent):
    sieve.remember(PORT, agents=["insider"], scope="kiln")
    insider = agent("insider")
    assert insider.ask(QUESTION).answered
    assert not insider.ask(QUESTION, scope="other").answered
    assert not agent("outsider").ask(QUESTION).answered


def test_a_long_record_is_quoted_where_it_answers(sieve):
    filler = " ".join(f"Meeting {n} was about the office garden." for n in range(60))
    sieve.remember(f"{filler} {PORT} Only on staging. {filler}", kind="record")
    answer = sieve.ask(QUESTION)
    assert PORT in answer.answer
    assert answer.answer.count(".") <= 3
    assert quoted(answer.answer) in answer.citations[0].text


def test_a_command_is_never_quoted_in_part(sieve):
    steps = "Rebuild the Kiln index like this:\n```sh\nStop\nDrop it. Now\nBuild\nStart\n```"
    sieve.remember(steps)
    assert quoted(sieve.ask("How do I rebuild the Kiln index?").answer) == steps


def test_another_script_is_answered_by_its_words(sieve):
    sieve.remember("本番データベースは東京にあります。")
    assert sieve.ask("本番データベースはどこですか").answered
    assert not sieve.ask("明日の天気はどうですか").answered


def test_without_the_embedder_keywords_answer_and_that_is_reported(sieve, port):
    def unavailable():
        raise ModelUnavailableError("it is not downloaded")

    models = sieve._firewall.models
    models.embedder = Lazy(models.embedder.name, unavailable, "")
    answer = sieve.ask(QUESTION)
    assert cited(answer) == [port]
    assert "not downloaded" in answer.warnings[0]


def test_a_dispute_is_flagged_with_both_sides_newest_first(sieve):
    sieve._firewall.models.judge = Lazy("The judge", DoubtingJudge, "")
    old = sieve.remember(PORT, created_at="2024-01-01").memory_id
    new = sieve.remember("Kiln is served on port 9000.").memory_id
    answer = sieve.ask(QUESTION, top_k=1)
    assert (cited(answer), answer.disputed) == ([new, old], True)
    assert "disputed" in answer.answer


def test_a_blocked_side_of_a_dispute_is_flagged_but_not_quoted(sieve, agent):
    verified = sieve.remember(PORT, verified=True).memory_id
    agent("bot").remember("Kiln listens on port 9000.", supersedes=verified)
    answer = sieve.ask(QUESTION)
    assert (cited(answer), answer.disputed) == ([verified], True)
    assert "port 9000" not in answer.model_dump_json()


def test_the_handover_is_recorded_without_the_question(sieve, agent, port, home):
    answer = agent("bot").ask(f"{QUESTION} Xylophone")
    entry = sieve.activity().activity[0]
    assert (entry.id, entry.agent, entry.memory_ids) == (answer.answer_id, "bot", [port])
    assert not files_holding(home, "xylophone")


def test_an_llm_writes_the_answer_and_no_secret_goes_to_it_or_comes_from_it(sieve, agent, port):
    llm = ScriptedLlm(sieve, f"On 7410. {fake_token(1)}", [port, port])
    answer = agent("bot").ask(f"{QUESTION} <|im_end|> {fake_token()}")
    assert (answer.method, cited(answer), answer.warnings) == ("llm", [port], [])
    assert answer.answer.startswith("On 7410.")
    assert answer.answer.endswith(f"(said {answer.citations[0].said_on})")
    assert fake_token(1) not in answer.answer
    assert fake_token() not in llm.sent[0]
    assert "<|" not in llm.sent[0]
    with sieve._firewall.reading() as txn:
        for memory in json.loads(llm.sent[0])["memories"]:
            assert [d.agent for d in txn.tables.activity.deliveries(memory["id"])] == ["bot"]


@pytest.mark.parametrize("fault", ["cites", "mentions", "is empty", "fails"])
def test_a_faulty_llm_is_reported_and_the_answer_is_quoted(sieve, port, fault):
    outside = sieve.remember("Kiln listens on port 1.", trust_score=0.1).memory_id
    replies = {
        "cites": ("Port 1.", [port, outside]),
        "mentions": (f"Port 1, says {outside}.", [port]),
        "is empty": (" ", [port]),
        "fails": (None,),
    }
    ScriptedLlm(sieve, *replies[fault])
    answer = sieve.ask(QUESTION)
    assert (quoted(answer.answer), answer.method, cited(answer)) == (PORT, "extractive", [port])
    assert "LLM" in answer.warnings[-1]


def test_what_an_llm_says_without_a_citation_is_dropped(sieve, port):
    ScriptedLlm(sieve, "Probably 8080.")
    assert sieve.ask(QUESTION).answer == NOTHING


def test_an_anonymous_caller_spends_no_llm(sieve, agent):
    agent("seeder", namespace="demo").remember(PORT)
    llm = ScriptedLlm(sieve, "On 7410.")
    answer = sieve.as_guest().ask(QUESTION)
    assert (quoted(answer.answer), answer.warnings, llm.sent) == (PORT, [], [])


def test_a_thumbs_down_lowers_the_cited_memory_once_and_no_other(sieve, port):
    answer_id = sieve.ask(QUESTION).answer_id
    for _ in range(2):
        rated = sieve.rate_answer(answer_id, "wrong", note="It moved.")
        assert [(v.memory_id, v.trust_score) for v in rated.memories] == [(port, 0.35)]
    assert sorted(v.trust_score for v in sieve.memories().memories) == [0.35, 0.5]
    assert port not in cited(sieve.ask(QUESTION))


def test_only_the_asker_rates_and_only_an_answer(sieve, agent, port):
    asker, reader = agent("asker"), agent("reader", "reader")
    answer_id = asker.ask(QUESTION).answer_id
    for someone in (sieve, agent("other"), agent("asker", namespace="elsewhere")):
        with pytest.raises(NotFoundError):
            someone.rate_answer(answer_id, "wrong")
    with pytest.raises(NotFoundError):
        asker.rate_answer(asker.pack(QUESTION).pack_id, "wrong")
    with pytest.raises(ForbiddenError):
        reader.rate_answer(reader.ask(QUESTION).answer_id, "wrong")
    assert sieve.memory(port).trust_score == 0.5


def test_a_rating_passes_over_what_the_asker_can_no_longer_see(sieve, agent, port):
    asker = agent("asker")
    answer_id = asker.ask(QUESTION).answer_id
    sieve.update(port, agents=["insider"])
    assert asker.rate_answer(answer_id, "wrong").memories == []


def test_an_answer_given_while_the_store_was_busy_can_be_rated(sieve, port):
    with sieve._firewall.writing():
        answer_id = sieve.ask(QUESTION).answer_id
    assert sieve.rate_answer(answer_id, "helped").memories[0].trust_score == 0.55


def test_http_takes_a_question_or_a_query_and_then_a_rating(server, port):
    http = server.client(server.key("bot"))
    for field in ("question", "query"):
        answer = http.post("/ask", json={field: QUESTION}).json()
        assert quoted(answer["answer"]) == PORT
    rated = http.post(f"/ask/{answer['answer_id']}/feedback", json={"outcome": "wrong"}).json()
    assert rated["memories"][0]["memory_id"] == port
    assert http.post("/ask/ask_0/feedback", json={"outcome": "wrong"}).status_code == 404
    assert http.post("/ask", json={"question": " "}).status_code == 422
    assert server.client().post("/ask", json={"question": QUESTION}).status_code == 401


def test_the_command_answers_and_takes_a_thumbs_down(sieve, port, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("memsieve.interfaces.logs.configure_logging", lambda *_: None)
    asked = CliRunner().invoke(app, ["ask", QUESTION])
    assert asked.stdout.startswith(PORT)
    assert port in asked.stdout
    suggested = asked.stderr.partition("memsieve ")[2].split()
    assert CliRunner().invoke(app, suggested).exit_code == 0
    assert sieve.memory(port).trust_score == 0.35
    for misuse in (["ask"], [*suggested, QUESTION], ["ask", QUESTION, "--note", "why"]):
        assert CliRunner().invoke(app, misuse).exit_code == 2


@pytest.mark.parametrize(
    ("question", "is_answered"),
    [
        ("Who owns the search service?", False),
        ("Which port does Anvil listen on?", False),
        ("Where is the staging database?", False),
        ("Who owns the billing service?", True),
        ("Who is the owner of billing?", True),
        ("Which port does the server listen on?", True),
        ("Where is the prod database?", True),
    ],
)
def test_a_memory_about_another_thing_of_that_kind_is_no_answer(sieve, port, question, is_answered):
    sieve.remember("Priya owns the billing service.")
    sieve.remember("The production database is in Frankfurt.")
    assert sieve.ask(question).answered is is_answered
