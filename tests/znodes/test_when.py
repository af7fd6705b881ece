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
        ("2027-01-04 9:00", 300),
        ("2027-01-04 13:50:00,000", 10),
        ("2027-01-04 11:50:00 UTC", 10),
        ("2027-01-04 12:50:00 +0100", 10),
        ("23:50-08:00", 250),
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


def in_berlin(monkeypatch, text, now):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        seconds = parse_when(text, datetime.fromisoformat(now).timestamp())
    return f"{datetime.fromtimestamp(seconds, UTC):%d %H:%M}"


@pytest.mark.parametrize(
    ("text", "now", "in_utc"),
    [
        ("23:50", "2026-10-25T12:00Z", "24 21:50"),
        ("23:50", "2026-03-29T12:00Z", "28 22:50"),
        ("-1d", "2026-10-25T12:00Z", "24 12:00"),
        ("02:30+01:00", "2026-10-25T12:00Z", "25 01:30"),
        ("02:30", "2026-10-25T01:10Z", "25 00:30"),
        ("02:30", "2026-03-29T00:10Z", "28 01:30"),
    ],
)
def test_times_around_a_change_of_the_clocks(monkeypatch, text, now, in_utc):
    assert in_berlin(monkeypatch, text, now) == in_utc


@pytest.mark.parametrize(
    ("text", "now", "error"),
    [
        ("02:30", "2026-10-25T12:00Z", r"02:30:00\+02:00 or 2026-10-25T02:30:00\+01:00"),
        ("2026-10-25T02:30", "2027-01-01T00:00Z", "came twice"),
        ("02:30", "2026-03-29T12:00Z", "there was no 2026-03-29 02:30"),
    ],
)
def test_a_time_that_came_twice_or_never_is_refused(monkeypatch, text, now, error):
    with pytest.raises(InputError, match=error):
        in_berlin(monkeypatch, text, now)
