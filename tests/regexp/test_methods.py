"""The methods of Regexp, MatchData and JSON give what Ruby gives, or raise its class of error."""

import json
from pathlib import Path

import pytest


def cases(name):
    parameters, calls = "", []
    for line in (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            parameters, calls = line[2:], []
        elif line.startswith("+ "):
            calls.append(tuple(json.loads(line[2:])))
        elif line and not line.startswith("# "):
            yield pytest.param(parameters, line, calls, id=line)


@pytest.mark.parametrize(
    ("parameters", "body", "calls"),
    [*cases("regexp.txt"), *cases("json.txt"), *cases("documents.txt")],
)
def test_agrees_with_ruby(agrees, parameters, body, calls):
    # ActiveSupport replaces the json library's to_json with its own.
    rails = "json" not in body.lower()
    icu = not parameters.startswith("doc ")
    agrees(f"({parameters}) RETURNS text", f"({body}).inspect", *calls, rails=rails, icu=icu)


@pytest.mark.parametrize(
    ("body", "message", "at"),
    [
        ("s.match?(/a(b/)", "unmatched parenthesis", "b/)"),
        ("s.match?(/ab[z-a]/)", "empty range", "a]"),
        ("s.match?(/(?<=a+)b/)", "invalid pattern in look-behind", ")b"),
        (r"s.match?(/\p{Elvish}/)", "Elvish", "}/"),
        (r"s.match?(/(?<p>\(\g<p>*\))/)", 'reference to group "p"', ">*"),
        ("s.match?(/[#{s}]/)", "run-time value inside", "#{s}"),
        ("s.match?(/#{s}+/)", "quantifier right after", "#{s}"),
        ('s.sub(/(a*)*b/, "")', "can match nothing", "sub("),
        ("s.match(/(?<year>.)/)[:yaer]", 'no group named "yaer"', "[:yaer]"),
        ('doc["on"] = Date.today; doc["on"] + 1', "whose class is not known", "+ 1"),
        ("doc[:state] == :open", "cannot compare JSON with Symbol", "== :open"),
    ],
)
def test_refusals_point_at_the_fault(refuses, body, message, at):
    refuses("(s text, doc jsonb) RETURNS text", f"({body}).inspect", message, at=at)


def test_run_time_syntax_that_cannot_be_right_raises(db):
    db.create("(s text, part text) RETURNS boolean", "s.match?(/a#{part}/)")
    db.create("(s text, part text) RETURNS text", "s[/a#{part}/]", name="g")
    for part in ("*", "b|c", "(b)", r"\1", "\\", "{"):
        assert db.error(f"SELECT f('ab', '{part}')").sqlstate == "0A000"
    assert db.value("SELECT g('a.b', %s)", r"\.b") == "a.b"
    assert db.error("SELECT g('ab', 'b*')").sqlstate == "0A000"


def test_searching_ignores_a_nondeterministic_collation(icu_db):
    icu_db.execute(
        "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
    )
    icu_db.create(
        "(s text) RETURNS text",
        r"""[s.gsub(/(.)\1/, '\1'), s.gsub("a", s), s =~ /a/, s.split(/A/)].inspect""",
    )
    assert icu_db.value("SELECT f('AAa' COLLATE loose)") == '["Aa", "AAAAa", 2, ["", "", "a"]]'


@pytest.mark.parametrize(
    ("returns", "value", "error"),
    [
        ("int", "3.5", "RB001"),
        ("int", '"3"', "RB001"),
        ("text", "3", "RB001"),
        ("int[]", "{}", "RB001"),
    ],
)
def test_json_of_another_class_is_not_converted(db, returns, value, error):
    db.create(f"(doc jsonb) RETURNS {returns}", "doc")
    assert db.error(f"SELECT f('{value}')").sqlstate == error


@pytest.mark.parametrize("encoding", ["LATIN1", "WIN1252"])
def test_other_encodings(new_database, encoding):
    database = new_database(f"ENCODING '{encoding}' LOCALE 'C'")
    body = r"""[s.gsub(/é+/, "e"), s.gsub(/(.)\1/, '\1'), s.scan(/\bcaf.\b/i).join].join("|")"""
    database.create("(s text) RETURNS text", body)
    assert database.value("SELECT f('CAFÉ éé écafé')") == "CAFÉ e ecafe|CAFÉ é écafé|CAFÉ"


def test_local_values_become_jsonb(db):
    db.create(
        "(x float8, d numeric, xs float8[]) RETURNS jsonb",
        "h = {}; h[xs.size] = [[x], []]; { x: x, d: d, xs: xs, h: h, on: Date.new(2024) }",
    )
    assert db.value("SELECT f(1, 2.50, '{3,NULL}')::text") == (
        '{"d": 2.50, "h": {"2": [[1.0], []]}, "x": 1.0, "on": "2024-01-01", "xs": [3.0, null]}'
    )
    assert db.error("SELECT f('NaN', 1, '{}')").sqlstate == "RB012"


@pytest.mark.parametrize(
    "call",
    [
        r"""gsub(/(\d)(?=(\d{3})+\z)/, '\1,')""",
        r"""gsub(/(\d)(a|\d\d)*(x)?/, '<\1>')""",
        r"""sub(/(?<one>\d)(?<two>\d|x)+/, '[\k<one>]')""",
        r"""gsub(/(\d)(\d)\2/, '\1')""",
        r"""gsub(/((\d)|x)+(?!(7))/, '\1-')""",
    ],
)
def test_a_replacement_that_reads_only_the_first_groups(agrees, call):
    agrees("(s text) RETURNS text", f"s.{call}", "1234567", "12", "x1223a9x7", "")
