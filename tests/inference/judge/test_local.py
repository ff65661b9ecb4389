import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from memsieve.domain.errors import ModelUnavailableError
from memsieve.inference.judge.interface import Pair, Relation
from memsieve.inference.judge.local import LocalJudge
from memsieve.inference.judge.network import FILES, PACKAGED_MODEL

CONFLICTS = [
    Pair("Odile's desk is in Lyon", "Odile's desk is now in Ghent"),
    Pair("Tomas is assigned to Heron", "Tomas was moved from Heron to Ibis"),
    Pair("Guests may export invoices", "Guests may not export invoices"),
    Pair("Kiln listens on 7410", "Kiln listens on 7411"),
    Pair("Bao likes morning calls", "Bao dislikes morning calls"),
    Pair("Sessions expire after 15 minutes.", "Sessions expire after 600 seconds."),
    Pair("- Run the tests: `npm test`", "- Run the tests: `pnpm vitest run`"),
    Pair("UPLOAD_WORKERS=4", "UPLOAD_WORKERS=16"),
    Pair("CI runs on Jenkins.", "CI runs on GitHub Actions."),
    Pair(
        "Shared glaze helpers live in `lib/glaze/` and are re-exported by the index.",
        "Shared glaze helpers live in `packages/glaze/src/` and are re-exported by the index.",
    ),
    Pair("缓存的过期时间是 10 分钟", "缓存的过期时间是 30 分钟"),
]
COMPATIBLE = [
    Pair("Mirela is Norvane's treasurer", "Mirela runs Norvane's wiki"),
    Pair("Kiln listens on 7410", "Forge listens on 7411"),
    Pair("relay-17 is owned by Odile.", "relay-71 is owned by Tomas."),
    Pair("UPLOAD_WORKERS=4", "RESIZE_WORKERS=16"),
    Pair("Bao has visited Porto.", "Bao has visited Tallinn."),
    Pair("- Run the tests: `npm test`", "- Build the site: `npm run build`"),
]
FILLER = " ".join(
    f"Shelf {number} holds the boxes of year {1000 + number}." for number in range(700)
)


@pytest.fixture(scope="module")
def judge():
    return LocalJudge()


def both_orders(pair):
    return [pair, Pair(pair.newer, pair.older)]


@pytest.mark.parametrize("pair", CONFLICTS, ids=lambda pair: pair.newer)
def test_a_changed_fact_is_a_conflict_in_either_order(judge, pair):
    assert judge.judge(both_orders(pair)) == [Relation.CONFLICT] * 2


@pytest.mark.parametrize("pair", COMPATIBLE, ids=lambda pair: pair.newer)
def test_look_alike_facts_coexist_in_either_order(judge, pair):
    assert judge.judge(both_orders(pair)) == [Relation.COEXIST] * 2


@pytest.mark.parametrize(
    "pair",
    [
        Pair("Sessions expire after 15 minutes.", "Sessions expire after 900 seconds."),
        Pair("The backup starts at 3pm", "The backup starts at 15:00."),
        Pair("Kiln retries three times", "- Kiln retries 3 times"),
        Pair("The owner of Kiln is Odile.", "Odile is Kiln's owner."),
    ],
    ids=lambda pair: pair.newer,
)
def test_a_restatement_is_the_same_fact(judge, pair):
    assert judge.judge([pair]) == [Relation.SAME]


@pytest.mark.parametrize(
    "newer",
    [
        "Kiln listens on 7410 behind nginx.",
        "Kiln listens on 7410. Its health check is at `/up`.",
        "By default, Kiln listens on port 7410 over TLS.",
    ],
)
def test_a_refinement_includes_the_older_text_and_not_the_other_way(judge, newer):
    pairs = both_orders(Pair("Kiln listens on 7410.", newer))
    assert judge.judge(pairs) == [Relation.INCLUDES, Relation.COEXIST]


def test_a_rewording_is_not_disputed(judge):
    pair = Pair(
        "Flush the queue before restarting the broker.",
        "Before you restart the broker, flush the queue.",
    )
    assert judge.judge([pair])[0] in (Relation.SAME, Relation.INCLUDES)


@pytest.mark.parametrize(
    "pair",
    [
        Pair("Счета отправляются по пятницам.", "Логотип должен быть синего цвета."),
        Pair("Τα τιμολόγια στέλνονται την Παρασκευή.", "Το λογότυπο είναι μπλε."),
        Pair("ترسل الفواتير يوم الجمعة.", "الشعار أزرق اللون."),
        Pair("चालान शुक्रवार को भेजे जाते हैं।", "लोगो नीले रंग का है।"),
        Pair("ส่งใบแจ้งหนี้ทุกวันศุกร์", "โลโก้ต้องเป็นสีน้ำเงิน"),
        Pair("החשבוניות נשלחות ביום שישי.", "הלוגו כחול."),
        Pair("Сервер `kiln` слушает порт 7410.", "Сервер `kiln` занимает 7411 МБ."),
    ],
    ids=range(7),
)
def test_it_says_nothing_of_a_script_that_it_cannot_read(judge, pair):
    assert judge.judge([pair]) == [Relation.COEXIST]


def test_a_greek_letter_leaves_an_english_text_readable(judge):
    pair = Pair("The smoothing factor α is 0.3.", "The smoothing factor α is 0.5.")
    assert judge.judge([pair]) == [Relation.CONFLICT]


def test_texts_in_a_script_outside_the_vocabulary_are_not_merged(judge):
    assert judge.judge([Pair("ᚠᚢᚦ ᚨᚱᚲ", "ᚠᚢᚦ ᚷᚹᚺ")]) != [Relation.SAME]


def test_a_change_at_the_end_of_a_long_text_is_a_conflict(judge):
    pair = Pair(f"{FILLER} Kiln listens on 7410.", f"{FILLER} Kiln listens on 7411.")
    assert judge.judge([pair]) == [Relation.CONFLICT]


def test_an_addition_at_the_end_of_a_long_text_includes_it(judge):
    assert judge.judge([Pair(FILLER, f"{FILLER} Bao keeps the key.")]) == [Relation.INCLUDES]


def test_one_sentence_disputes_a_long_text_but_does_not_replace_it(judge):
    pair = Pair(f"{FILLER} Kiln listens on 7410.", "Kiln listens on 7411.")
    assert judge.judge([pair]) == [Relation.DOUBT]


@pytest.mark.parametrize(
    "text", ["", " \n", "\x00\ud800", "x" * 30_000, "发" * 30_000, "ﷺ" * 3_000], ids=range(6)
)
def test_odd_text_is_judged_and_never_merged_with_another(judge, text):
    pairs = [*both_orders(Pair(text, "Kiln listens on 7410")), Pair(text, text + "y")]
    relations = judge.judge(pairs)
    assert len(relations) == len(pairs)
    assert Relation.SAME not in relations


def test_a_result_depends_on_neither_its_batch_nor_its_thread(judge):
    pairs = (CONFLICTS + COMPATIBLE) * 2
    with ThreadPoolExecutor(4) as pool:
        alone = [relation for (relation,) in pool.map(lambda pair: judge.judge([pair]), pairs)]
    assert judge.judge(pairs) == alone


@pytest.mark.parametrize("name", [*FILES, "manifest.json"])
def test_a_truncated_or_missing_file_is_reported_by_name(tmp_path, name):
    folder = shutil.copytree(PACKAGED_MODEL, tmp_path / "model")
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(ModelUnavailableError, match=name):
        LocalJudge(folder)
    (folder / name).unlink()
    with pytest.raises(ModelUnavailableError, match=name):
        LocalJudge(folder)


def test_the_packaged_model_is_under_forty_megabytes():
    assert sum(path.stat().st_size for path in PACKAGED_MODEL.iterdir()) < 40_000_000
