"""How numbers and times fail, and how they go back to SQL."""

from datetime import UTC, date, datetime, timedelta

import pytest

EVERYTHING = "(i int, x float8, m numeric, d date, t timestamptz) RETURNS text"


@pytest.mark.parametrize(
    ("body", "message", "hint"),
    [
        ('format("%d and %d", i)', "too few arguments", "one argument"),
        ('format("100%")', "not a supported directive", "%%"),
        ('format("%<a>d %d", a: i)', "are mixed", ""),
        ("x.round(2, half: :odd).to_s", "invalid rounding mode", ":even"),
        ("x.rationalize.to_s", "not supported", "to_d"),
        ('m.to_s("E")', "only style", "format"),
        ("i.to_s(:phone)", "style of number", ":delimited"),
        ("i.to_s(:currency, locale: :fr)", ":locale", "unit"),
        ("t.utc; t.hour.to_s", "leaves its receiver", "time = time.utc"),
        ("(t - d).to_s", "does not take (Date)", "to_date"),
        ("(d - d).even?.to_s", "not supported", ".to_i"),
        ("d.beginning_of_week(:sundy).to_s", "not a day", "sunday"),
        ("(d + (1.day + 1.month)).to_s", "months first", "in turn"),
        ("DateTime.now.to_s", "not supported", "use Time"),
    ],
)
def test_refusals(refuses, body, message, hint):
    refuses(EVERYTHING, body, message, hint=hint)


@pytest.mark.parametrize(
    ("parameter", "body", "arguments"),
    [
        ("s text", "Integer(s).to_s", ["12x", None]),
        ("s text", "Float(s).to_s", ["1.", None]),
        ("s text", "Date.parse(s).to_s", ["2023-02-29", "soon", None]),
        ("s text", "Time.iso8601(s).to_s", ["2024-01-01"]),
        ("s text", "Time.now.in_time_zone(s).to_s", ["Nowhere", "Europe/Nowhere", "+9"]),
        ("x float8", "x.round.to_s", ["NaN", "Infinity", None]),
        ("x float8", "Math.sqrt(x).to_s", [-1, None]),
        ("i int", "Date.new(2024, i).to_s", [13, 0]),
        ("i int", "i.digits.size.to_s + 5.to_s(i)", [-1, 37]),
    ],
)
def test_errors_have_rubys_class(agrees, parameter, body, arguments):
    agrees(f"({parameter}) RETURNS text", body, *arguments, rails=True)


def test_a_form_that_ruby_would_guess_at_is_not_an_invalid_date(db):
    db.create("(s text) RETURNS date", "begin; Date.parse(s); rescue ArgumentError; nil; end")
    assert db.value("SELECT f('2023-02-29')") is None
    assert db.error("SELECT f('next friday')").sqlstate == "0A000"


def test_a_date_cannot_take_an_interval_with_hours(db):
    db.create("(d date, span interval) RETURNS date", "d + span")
    assert db.value("SELECT f('2024-01-31', '1 month 1 day')") == date(2024, 3, 1)
    assert "to_time" in db.error("SELECT f('2024-01-31', '36 hours')").hint


def test_an_infinite_date_has_no_parts(db):
    for body in ("d.month.to_s", "d.year.to_s", 'd.strftime("%F")', "d.iso8601"):
        db.create("(d date) RETURNS text", body)
        assert db.error("SELECT f('infinity')").sqlstate == "22003"


def test_results_return_to_sql(db):
    db.execute("SET timezone = 'Europe/Paris'")
    for number, (type, body, expected) in enumerate(
        [
            ("int", "d - Date.new(2024)", 69),
            ("numeric", "(d - Date.new(2024)) / 2", 34.5),
            ("interval", "total = 0; 3.times { total += 90.minutes }; total", timedelta(hours=4.5)),
            ("timestamptz", "t.utc.midnight", datetime(2024, 3, 9, tzinfo=UTC)),
            ("jsonb", '{ at: t.in_time_zone("Tokyo") }', {"at": "2024-03-10T08:30:00+09:00"}),
            ("text", '"#{t} #{t.utc}"', "2024-03-10 00:30:00+01 2024-03-09 23:30:00+00"),
        ]
    ):
        db.create(f"(d date, t timestamptz) RETURNS {type}", body, name=f"f{number}")
        assert db.value(f"SELECT f{number}('2024-03-10', '2024-03-09 23:30Z')") == expected


def test_the_repeated_hour_keeps_its_offset(agrees):
    body = 't.in_time_zone("America/New_York").beginning_of_hour.iso8601'
    times = ("2024-11-03T05:30:00Z", "2024-11-03T06:30:00Z")
    agrees("(t timestamptz) RETURNS text", body, *times, rails=True)
