import pytest

from memsieve.capture.formats.dates import read_date
from memsieve.domain.errors import InvalidInputError


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2026-03-15", "2026-03-15T00:00"),
        ("2026-03-15 02:30:00.5-08:00", "2026-03-15T02:30-08:00"),
        ("2026-03-15 02:30:00 UTC", "2026-03-15T02:30"),
        ("2026/3/5", "2026-03-05T00:00"),
        ("15.03.2026 14:05", "2026-03-15T14:05"),
        ("3/15/2026 12:05 AM", "2026-03-15T00:05"),
        ("3/3/2026 2:05 pm", "2026-03-03T14:05"),
        ("March 5th, 2026", "2026-03-05T00:00"),
        ("Thu, 05 Mar 2026 09:30:00 +0100", "2026-03-05T09:30+01:00"),
        ("March 5, 2026 at 9:30 GMT+1", "2026-03-05T09:30+01:00"),
        ("2026年3月5日", "2026-03-05T00:00"),
        (1772668800, "2026-03-05T00:00"),
        ("1772668800000", "2026-03-05T00:00"),
    ],
)
def test_a_date_with_one_reading_keeps_its_offset_or_is_read_in_utc(written, meant):
    assert read_date(written).isoformat(timespec="minutes").removesuffix("+00:00") == meant


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("01/02/2026", "day or the month first"),
        ("1.2.2026", "day or the month first"),
        ("15/02/26", "four-digit year"),
        ("46037", "not a date"),
        ("2026-02-30", "not a date"),
        ("2026-03-05 09:30 CST", "not a date"),
        ("March 2026", "not a date"),
        ("yesterday", "not a date"),
    ],
)
def test_any_other_date_is_refused_with_its_cause(written, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_date(written)
