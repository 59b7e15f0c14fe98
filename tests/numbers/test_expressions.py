"""The methods of numbers, dates and times give what Ruby and ActiveSupport give."""

import json
import random
import re
import subprocess
from pathlib import Path

import psycopg
import pytest

HERE = Path(__file__).parent
ROWS = 30
SETTINGS = [
    ("America/New_York", "SQL, DMY", -3),
    ("Asia/Kolkata", "ISO, MDY", 1),
    ("Australia/Lord_Howe", "German", 0),
]
VARIABLES = {
    "ij": ("bigint", "0|1|-1|7|-7|25|-25|255|1249|1500|-1234567|2147483648|9007199254740993"),
    "k": ("int", "0|1|-1|2|3|-3|5|6|-6|12"),
    "xy": (
        "float8",
        "0.0|-0.0|0.5|-0.5|2.5|-2.5|2.675|1.005|0.125|0.1|-1234.5678|0.30000000000000004|1.0e-05|"
        "123456789.125|1.0e+15|NaN|Infinity|-Infinity",
    ),
    "mn": ("numeric", "0|1|-1.5|2.50|2.665|0.045|-12.345|1234567.891|1500|999.995"),
    "s": ("text", "|42| -7 |0x1f|010|1_000|1.5|.5|1e3|12abc|1__0|é|%d"),
    "p": (
        "text",
        "2024-02-29|2023-02-29|2024/3/5|03/04/2024|20240131|Jan 5th, 2024|Tue, 5 March 2024 3:04 pm|"
        "2024-03-10 02:30|2024-06-01T12:00:00Z|2024-06-01T12:00:00.25+09:00|2024-13-01|soon|",
    ),
    "z": ("text", "Asia/Tokyo|Europe/London|Pacific Time (US & Canada)|UTC|Nowhere"),
    "de": (
        "date",
        "2024-01-31|2024-02-29|2023-02-28|2024-03-10|2024-11-03|2024-12-30|2021-01-03|1969-12-31",
    ),
    "tu": (
        "timestamptz",
        "2024-01-31T23:30:00Z|2024-02-29T04:59:59.999999Z|2024-03-09T07:30:00Z|"
        "2024-03-10T12:00:00.5Z|2024-11-02T16:00:00Z|2024-11-03T20:15:30Z|1969-12-31T23:59:59.25Z",
    ),
    "v": ("interval", "PT0S|PT90M|P1D|P-3D|P1M|P1Y|P2DT3H"),
}
HOLDS = {name: held for names, held in VARIABLES.items() for name in names}
EXPRESSIONS = [
    line
    for name in ("numbers.txt", "times.txt")
    for line in (HERE / name).read_text().splitlines()
    if not line.startswith("#")
]
OUT_OF_RANGE, UNSUPPORTED = "22003", "0A000"


def request(number, expression):
    code = re.sub(r'"(?:[^"#\\]|\\.)*"', "", expression)
    names = sorted(set(re.findall(r"(?<![\w.%:-])-?([a-z])\b(?!:)", code)) & set(HOLDS))
    pick = random.Random(expression).choice
    rows = [{name: pick(HOLDS[name][1].split("|")) for name in names} for _ in range(ROWS)]
    rows += [rows[0] | {name: None} for name in names]
    return {"expression": expression, "zone": SETTINGS[number % len(SETTINGS)][0], "rows": rows}


@pytest.fixture(scope="module")
def ruby_says():
    requests = [request(*pair) for pair in enumerate(EXPRESSIONS)]
    lines = subprocess.run(
        ["ruby", "-Eutf-8", HERE / "oracle.rb"],
        input="\n".join(map(json.dumps, requests)),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout.splitlines()
    return [(asked["rows"], *json.loads(line)) for asked, line in zip(requests, lines, strict=True)]


def call(db, row):
    arguments = ", ".join(f"%s::text::{HOLDS[name][0]}" for name in row)
    try:
        with db.scratch():
            return [db.value(f"SELECT f({arguments})", *row.values())]
    except psycopg.DatabaseError as error:
        return error


@pytest.mark.parametrize("number", range(len(EXPRESSIONS)), ids=EXPRESSIONS)
def test_agrees_with_ruby(db, ruby_says, number):
    rows, source, outcomes = ruby_says[number]
    zone, style, digits = SETTINGS[number % len(SETTINGS)]
    parameters = ", ".join(f"{name} {HOLDS[name][0]}" for name in rows[0])
    agreed, differences = 0, []
    with db.scratch():
        db.create(f"({parameters}) RETURNS text", source)
        db.execute(
            f"SET LOCAL timezone = '{zone}'; SET LOCAL datestyle = '{style}';"
            f"SET LOCAL extra_float_digits = {digits}"
        )
        for row, expected in zip(rows, outcomes, strict=True):
            actual = call(db, row)
            if isinstance(actual, list):
                agreed += actual == expected
                same = actual == expected
            elif isinstance(expected, str):
                same = not actual.sqlstate.startswith(("42", "XX"))
            else:
                same = actual.sqlstate in (OUT_OF_RANGE, UNSUPPORTED)
            if not same:
                differences.append((row, expected, actual))
    assert not differences, differences[:3]
    assert agreed
