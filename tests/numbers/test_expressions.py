"""The methods of numbers, dates and times give what Ruby and ActiveSupport give."""

import json
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from tests.support import gaps
from tests.support.compare import call_f, shortfall
from tests.support.ruby import Raised

HERE = Path(__file__).parent
ROWS = 40
SETTINGS = [
    ("America/New_York", "SQL, DMY", -3),
    ("Asia/Kolkata", "ISO, MDY", 1),
    ("Australia/Lord_Howe", "German", 0),
]
FLOATS = """0.0|-0.0|0.5|-0.5|2.5|-2.5|2.675|1.005|0.125|0.1|-1234.5678|0.30000000000000004
1.0e-05|123456789.125|1.0e+15|NaN|Infinity|-Infinity"""
DATE_TEXTS = """2024-02-29|2023-02-29|2024/3/5|03/04/2024|20240131|Jan 5th, 2024|2024-13-01|soon|
Tue, 5 March 2024 3:04 pm|2024-03-10 02:30|2024-06-01T12:00:00Z|2024-06-01T12:00:00.25+09:00"""
DATES = "2024-01-31|2024-02-29|2023-02-28|2024-03-10|2024-11-03|2024-12-30|2021-01-03|1969-12-31"
TIMES = """2024-01-31T23:30:00Z|2024-02-29T04:59:59.999999Z|2024-03-09T07:30:00Z
2024-03-10T12:00:00.5Z|2024-11-02T16:00:00Z|2024-11-03T20:15:30Z|1969-12-31T23:59:59.25Z"""
VARIABLES = {
    "ij": ("bigint", "0|1|-1|7|-7|25|-25|255|1249|1500|-1234567|2147483648|9007199254740993"),
    "k": ("int", "0|1|-1|2|3|-3|5|6|-6|12"),
    "xy": ("float8", FLOATS),
    "mn": ("numeric", "0|1|-1.5|2.50|2.665|0.045|-12.345|1234567.891|1500|999.995"),
    "s": ("text", "|42| -7 |0x1f|010|1_000|1.5|.5|1e3|12abc|1__0|é|%d"),
    "p": ("text", DATE_TEXTS),
    "z": ("text", "Asia/Tokyo|Europe/London|Pacific Time (US & Canada)|UTC|Nowhere"),
    "de": ("date", DATES),
    "tu": ("timestamptz", TIMES),
    "v": ("interval", "PT0S|PT90M|P1D|P-3D|P1M|P1Y|P2DT3H"),
}
HOLDS = {
    name: (type, re.split(r"[|\n]", values))
    for names, (type, values) in VARIABLES.items()
    for name in names
}
LINES = [
    line
    for name in ("numbers.txt", "times.txt")
    for line in (HERE / name).read_text().splitlines()
    if not line.startswith("#")
]


def request(number, line):
    code = re.sub(r'"(?:[^"#\\]|\\.)*"', "", line)
    names = sorted(set(re.findall(r"(?<![\w.%:])([a-z])\b(?!:)", code)) & set(HOLDS))
    pick = random.Random(line).choice
    drawn = (tuple(pick(HOLDS[name][1]) for name in names) for _ in range(ROWS))
    rows = [dict(zip(names, values, strict=True)) for values in dict.fromkeys(drawn)]
    rows += [rows[0] | {name: None} for name in names]
    return {"line": line, "zone": SETTINGS[number % len(SETTINGS)][0], "rows": rows}


@pytest.fixture(scope="module")
def ruby_says():
    requests = [request(*pair) for pair in enumerate(LINES)]
    answers = subprocess.run(
        ["ruby", "-Eutf-8", HERE / "oracle.rb"],
        input="\n".join(map(json.dumps, requests)),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout.splitlines()
    return [
        (asked["rows"], json.loads(said)) for asked, said in zip(requests, answers, strict=True)
    ]


def reason_for(got, outcome):
    want = Raised(tuple(outcome["classes"]), "") if "classes" in outcome else outcome["value"]
    return shortfall(got, want, lambda: outcome["overflow"])


@pytest.mark.parametrize("number", range(len(LINES)), ids=LINES)
def test_agrees_with_ruby(db, ruby_says, number):
    rows, answers = ruby_says[number]
    zone, style, digits = SETTINGS[number % len(SETTINGS)]
    db.execute(
        f"SET timezone = '{zone}'; SET datestyle = '{style}'; SET extra_float_digits = {digits}"
    )
    parameters = ", ".join(f"{name} {HOLDS[name][0]}" for name in rows[0])
    types = [HOLDS[name][0] for name in rows[0]]
    found = []
    for expression, source, outcomes in answers:
        db.create(f"({parameters}) RETURNS text", source)
        results = [call_f(db, list(row.values()), types) for row in rows]
        for row, got, outcome in zip(rows, results, outcomes, strict=True):
            if reason := reason_for(got, outcome):
                found.append(gaps.Gap(reason, expression, f"{row}: {got}, not {outcome}"))
        assert any(isinstance(got, str) for got in results), f"{source} always raises"
    gaps.expect("numbers", found, among=[expression for expression, _, _ in answers])


def test_every_known_gap_is_one_expression(ruby_says):
    counts = Counter(answer[0] for _, answers in ruby_says for answer in answers)
    assert [expression for expression, count in counts.items() if count > 1] == []
    gaps.expect_only("numbers", counts)
