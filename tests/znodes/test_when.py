import time
from datetime import UTC, datetime

import pytest

from zkui.errors import InputError
from zkui.znodes.when import parse_when

NOW = datetime(2027, 1, 4, 12, 0, tzinfo=UTC).timestamp()


@pytest.fixture(autouse=True)
def two_hours_east(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EET-2")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "minutes_ago"),
    [
        ("-10m", 10),
        ("-1h30min", 90),
        ("-1D", 1440),
        ("-120s", 2),
        ("13:50", 10),
        ("9:00", 300),
        ("14:10", 1430),
        ("11:50z", 10),
        ("13:00:00+01:00", 0),
        ("2027-01-04T11:50Z", 10),
        (" 2027-01-04 13:50:00 ", 10),
        ("2027-01-04", 840),
    ],
)
def test_what_people_type(text, minutes_ago):
    assert parse_when(text, NOW) == NOW - 60 * minutes_ago


@pytest.mark.parametrize(
    "text", ["", "10m", "-10", "-10x", "0311", "25:00", "2027-02-30", "0000-01-01"]
)
def test_anything_else_is_named_in_an_error(text):
    with pytest.raises(InputError, match=f"'{text}'"):
        parse_when(text, NOW)
