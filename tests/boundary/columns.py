"""The SQL types of the boundary's differential: values as text, and Ruby that describes one."""

from typing import NamedTuple

SETUP = """
CREATE EXTENSION hstore; CREATE EXTENSION citext;
CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE DOMAIN price AS numeric CHECK (VALUE >= 0);
"""
ALWAYS = ("v.nil?", "v.present?", "Array.wrap(v).size")


class Column(NamedTuple):
    """`draw` takes a Random, and gives one more value."""

    type: str
    values: tuple
    draw: object
    probes: tuple


def _text(r):
    return "".join(r.choices("aZé \\\"'{},=>$%\n1", k=r.randint(1, 8)))


def _day(r):
    return f"{r.randint(1900, 2100)}-{r.randint(1, 12):02}-{r.randint(1, 28):02}"


def _moment(r):
    return f"{_day(r)} {r.randint(0, 23):02}:{r.randint(0, 59):02}:07.{r.randint(0, 999999):06}"


def _span(low, high):
    return lambda r: f"[{low(r)},{high(r)})"


def _address(r):
    return ".".join(str(r.randint(0, 255)) for _ in range(4))


def _between(low, high):
    return lambda r: str(r.randint(low, high))


_WHOLE = ("v.is_a?(Integer)", "v / 2", "Array(v).size")
_FLOAT = ("v.is_a?(Float)", "v / 2", "v.to_s")
_DECIMAL = ("v.is_a?(BigDecimal)", "(v * 3).to_f", 'v == BigDecimal("12.50")')
_STRING = ("v.is_a?(String)", "v.size", 'v == "ok"', "v.upcase", "Digest::MD5.hexdigest(v)")
_TIME = ("v.is_a?(Time)", 'v.strftime("%F %T.%6N")', "(v + 86400).day")
_JSON = ("v.is_a?(Hash)", "v.is_a?(String)", "v.to_json", "Array(v).size")
_LIST = ("v.is_a?(Array)", "Array(v).size", "v.compact.size", 'v.join("|")')
_RANGE = ("v.is_a?(Range)", "v.exclude_end?")
_IP = ("v.is_a?(IPAddr)", "v.prefix", "v.ipv4?", 'v.include?(IPAddr.new("10.1.2.3"))')
_DOCUMENTS = ('"1"', '"a\\\\b"', "null", "1.5", "[1, null]", '{"a": {"b": null}}', "false", '""')
_TEXTS = ("", "ok", "OK", "\\x41", "NULL", "{a}", '"1"', "null")

COLUMNS = (
    Column("boolean", ("t", "f"), lambda r: r.choice("tf"), ("v == true", "!v")),
    Column("smallint", ("0", "-32768"), _between(-99, 99), _WHOLE),
    Column("integer", ("7", "-2147483648"), _between(-(10**9), 10**9), _WHOLE),
    Column("bigint", ("9007199254740993", "-1"), _between(-(10**18), 10**18), _WHOLE),
    Column("real", ("0.1", "1", "NaN"), lambda r: f"{r.random():.5}", _FLOAT),
    Column("float8", ("1", "1e+20", "-Infinity", "NaN"), lambda r: repr(r.random()), _FLOAT),
    Column("numeric", ("12.50", "3", "1.00000000000000000001"), _between(1, 10**25), _DECIMAL),
    Column("price", ("12.50", "0"), _between(0, 99), _DECIMAL),
    Column("text", _TEXTS, _text, _STRING),
    Column("varchar(20)", _TEXTS, _text, _STRING),
    Column("citext", _TEXTS, _text, _STRING),
    Column("mood", ("sad", "ok"), lambda r: r.choice(("sad", "ok")), _STRING),
    Column("uuid", (), lambda r: f"{r.getrandbits(128):032x}", _STRING),
    Column("date", ("2024-03-05",), _day, ("v.is_a?(Date)", "v.to_s", "(v + 31).month")),
    Column("timestamp", ("2024-03-05 01:02:03",), _moment, _TIME),
    Column("timestamptz", ("2024-03-05 01:02:03+09",), _moment, _TIME),
    Column(
        "interval",
        ("1 day", "1 year 2 mons", "-1 days +02:00:00", "00:00:01.5"),
        lambda r: f"{r.randint(1, 99)} days {r.randint(0, 23)}:30:00",
        ("v.to_i", "v > 1.hour"),
    ),
    Column("jsonb", _DOCUMENTS, _between(-9, 9), _JSON),
    Column("json", _DOCUMENTS, _between(-9, 9), _JSON),
    Column("integer[]", ("{}", "{1,NULL}"), lambda r: f"{{{r.randint(0, 9)},2}}", _LIST),
    Column("text[]", ("{}", '{NULL,"NULL","a\\\\b",""}'), lambda r: f"{{{_day(r)}}}", _LIST),
    Column("numeric[]", ("{1.50,NULL}",), lambda r: "{3}", ("v.first.is_a?(BigDecimal)", "v.size")),
    Column("date[]", ("{2024-03-05,NULL}",), lambda r: f"{{{_day(r)}}}", ("v.first.month",)),
    Column(
        "int4range",
        ("[1,5]", "empty", "[3,)", "(,3)"),
        _span(_between(0, 3), _between(4, 9)),
        (*_RANGE, "v.cover?(3)", "v === 9", "v.begin", "v.end"),
    ),
    Column(
        "numrange",
        ("[1.5,3]", "empty", "[3,)"),
        _span(_between(0, 3), _between(4, 9)),
        (*_RANGE, "v.cover?(3)", "v.begin.to_f", "v.end.to_f"),
    ),
    Column(
        "daterange",
        ("[2024-03-05,2024-04-01)", "empty", "[2024-03-05,)"),
        _span(lambda r: "1899-01-02", _day),
        (*_RANGE, "v === Date.new(2024, 3, 6)", "v.begin.month"),
    ),
    Column(
        "tstzrange",
        ("[2024-03-05 01:00,2024-04-01]", "empty"),
        _span(lambda r: "1899-01-02", _moment),
        (*_RANGE, "v.cover?(Time.utc(2024, 4, 1))", "v.end.to_i"),
    ),
    Column(
        "int4multirange",
        ("{}", "{[1,3),[5,9)}"),
        lambda r: f"{{[0,{r.randint(1, 9)})}}",
        ("v.is_a?(Array)", "v.size", "v.any? { |range| range.cover?(5) }"),
    ),
    Column(
        "hstore",
        ("", 'a=>1, b=>NULL, "c\\"d"=>"e\\\\f"'),
        lambda r: f"a=>{r.randint(0, 9)}",
        ("v.is_a?(Hash)", "v.size", 'v["a"]', 'v.key?("b")', "v.keys.sort.join"),
    ),
    Column("inet", ("10.1.2.3", "10.1.2.3/8", "::1"), _address, _IP),
    Column("cidr", ("10.0.0.0/8", "2001:db8::/32"), _address, _IP),
    Column(
        "bytea",
        ("\\x", "\\x00ff5c", "\\x5c783431"),
        lambda r: "\\x" + r.randbytes(5).hex(),
        ("v.is_a?(String)", "v.size", 'v.unpack1("H*")', "Digest::MD5.hexdigest(v)"),
    ),
)
