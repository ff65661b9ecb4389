"""Whole models that go, or get another name."""

import pytest
from impact.samples import SHOP, dbt, effects

from memsieve import InvalidInputError

WITHOUT = {name: SHOP[name] for name in ("stg_orders", "revenue")}
RENAMED = WITHOUT | {"annual": SHOP["yearly"]}
ABOUT_IT = ["Finance reads yearly.net on Mondays.", "The yearly model is built at night."]
NOT_ABOUT_IT = ["Licences are renewed yearly.", "The yearly model was removed in March."]


@pytest.fixture
def diff(sieve, tmp_path):
    def run(models, old_extra=None, extra=None, **options):
        old = dbt(tmp_path / "old", extra=old_extra)
        return sieve.impact_diff(old, dbt(tmp_path / "new", models, extra=extra), **options)

    return run


@pytest.fixture
def stale(sieve):
    """Gives the texts that no longer pass."""
    texts = {
        sieve.remember(text, scope=f"s{number}").memory_id: text
        for number, text in enumerate(ABOUT_IT + NOT_ABOUT_IT)
    }
    return lambda: [text for key, text in texts.items() if not sieve.memory(key).passed]


@pytest.mark.parametrize(
    ("models", "title"), [(WITHOUT, "Remove yearly"), (RENAMED, "Rename yearly to annual")]
)
def test_a_model_that_goes_is_p1_and_approval_retires_its_memories(
    sieve, diff, stale, models, title
):
    (run,) = diff(models, save=True).changes
    assert (run.title, run.severity, run.column) == (title, "P1", "*")
    assert (sorted(each.text for each in run.memories), stale()) == (ABOUT_IT, [])
    approved = sieve.approve_impact(run.run_id)
    assert stale() == ABOUT_IT
    assert "model.shop.yearly is gone" in sieve.memory(run.memories[0].memory_id).block_reason
    assert sieve.memory(approved.memory_id).passed


@pytest.mark.embedded
def test_nothing_is_retired_by_an_unsaved_rejected_or_development_run(sieve, diff, stale):
    assert diff(WITHOUT).changes[0].status == "not_saved"
    sieve.reject_impact(diff(WITHOUT, save=True).changes[0].run_id)
    sieve.approve_impact(diff(WITHOUT, save=True, environment="DEV").changes[0].run_id)
    assert stale() == []


def test_an_import_retires_them_too_until_the_model_is_back(sieve, stale, tmp_path):
    sieve.import_catalog(dbt(tmp_path))
    sieve.approve_impact(sieve.impact("yearly", "*", "drop").run_id)
    assert stale() == []
    assert len(sieve.import_catalog(dbt(tmp_path, WITHOUT)).stale_memories) == 2
    assert stale() == ABOUT_IT
    sieve.import_catalog(dbt(tmp_path))
    assert stale() == []


@pytest.mark.embedded
def test_sql_that_still_names_the_old_table_is_listed(diff):
    (run,) = diff({name: SHOP[name] for name in ("stg_orders", "yearly")}).changes
    assert effects(run) == {"yearly": "depends", "revenue": "unknown"}


@pytest.mark.embedded
def test_the_table_decides_and_not_the_models_name(diff):
    assert diff(RENAMED, extra={"annual": {"alias": "yearly"}}).severity is None
    realiased = diff(SHOP, extra={"yearly": {"alias": "annual"}})
    assert (realiased.severity, realiased.unknown) == ("P1", ["model.shop.yearly"])


@pytest.mark.embedded
def test_a_model_that_moves_to_another_schema_is_p1_but_another_target_is_no_change(diff):
    moved = diff(SHOP, extra={"yearly": {"schema": "finance"}})
    assert (moved.severity, moved.unknown) == ("P1", ["model.shop.yearly"])
    assert diff(SHOP, extra={name: {"database": "ci"} for name in SHOP}).severity is None


@pytest.mark.embedded
def test_a_reader_that_turns_to_a_table_without_its_column_breaks(diff):
    turned = {
        "revenue_v2": "select day from db.main.stg_orders",
        "yearly": "select sum(net) as net from db.main.revenue_v2",
    }
    (run,) = diff(SHOP | turned).changes
    assert (run.title, effects(run)) == ("Drop revenue_v2.net", {"yearly": "breaks"})


@pytest.mark.embedded
def test_a_removal_can_be_proposed(sieve, tmp_path):
    sieve.import_catalog(dbt(tmp_path))
    expected = {"revenue": "breaks", "yearly": "blocked", "stg_orders": "unknown"}
    assert effects(sieve.impact("stg_orders", "*", "drop")) == expected
    with pytest.raises(InvalidInputError, match="whole asset"):
        sieve.impact("stg_orders", "*", "modify")
