"""A seeded sample of benchmarks/dbt_build.py."""

import pytest
from dbt_oracle import scoring

SEED, PARTS, CASES_OF_EACH = 1, 12, 3


@pytest.mark.embedded
@pytest.mark.skipif(not scoring.dbt_python(), reason=scoring.MISSING)
def test_what_dbt_fails_is_p1_or_worse_and_what_is_called_broken_fails(sieve, tmp_path):
    records = scoring.judged(tmp_path / "dbt", "--sample", SEED, PARTS, CASES_OF_EACH)
    for score in (
        scoring.proposed(sieve, records, tmp_path / "proposed"),
        scoring.compared(sieve, records, tmp_path / "compared"),
    ):
        assert (score.underrated, score.unfounded) == ([], [])
        assert min(score.counts[each] for each in ("failed", "built", "called broken")) >= 3
