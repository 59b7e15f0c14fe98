"""Seeded arguments for the helpers that have C bodies, as SQL."""

import json
from datetime import date, timedelta

from plx_py.diagnostics import Diagnostic
from plx_py.regexp.parser import parse
from plx_py.regexp.program import assemble
from tests.regexp import regexp_patterns

PIECES = [
    *"aabbcxyzABZ0019 _-,.^\\\t\n",
    "  ",
    "é",
    "É",
    "ß",
    "İ",
    "ǅ",
    "日",
    "😀",
    "\xa0",
    "\u3000",
]
NUMERALS = [
    "",
    "-",
    "+",
    " ",
    "0",
    "00",
    "7",
    "42",
    "0d",
    "0x",
    "_",
    "1234567890",
    ".",
    "5",
    "e",
    "é",
]
EDGES = [2**31 - 1, -(2**31), 2**31, 2**28, 2**63 - 1, -(2**63)]
FLOATS = [
    0.0,
    -0.0,
    0.5,
    2.675,
    1.005,
    0.125,
    1e-5,
    1e-4,
    1e15,
    1e12,
    1e308,
    5e-324,
    "NaN",
    "Infinity",
]
DOCUMENTS = [None, True, 0, -7, 2**70, 1.5, -0.25, 1e-7, 1e20, "", "é", "a", [], {}]
ATOMS = ["a", "b", "[a-c]", "[^a]", "[0-9]", "[^0-9a-z]", r"\.", r"[\n ]", r"\\", "-", "é", "."]
COUNTS = ["", "", "", "+", "+", "*", "?", "{2}", "{1,3}", "{2,}", "{0,2}", "+?", "{3,1}", "{300}"]
WORDS = {
    "directive": "d d d x X o b f f f e g".split(),
    "field": "month day dow hour doy week isoyear microseconds nonsense".split(),
    "unit": "month month year week quarter nonsense".split(),
    "operator": ["+", "-", "*", "/", "%", "&", "|", "+-", ""],
    "mode": ["first", "all", "all", "last"],
    "key": ["a", "b", "é", "", "zz"],
}
_READERS = ("str_to_i", "int_parse", "dec_parse")


def quoted(value):
    return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"


def text(rng, pieces=PIECES):
    return "".join(rng.choices(pieces, k=rng.choice([0, 1, 1, 2, 3, 5, 9, 20])))


def number(rng):
    wide = rng.choice(EDGES) if rng.random() < 0.3 else rng.randrange(-(10**6), 10**12)
    return rng.randrange(-4, 13) if rng.random() < 0.85 else wide


def real(rng):
    return rng.choice([rng.choice(FLOATS), round(rng.uniform(-2e3, 2e3), rng.randrange(5))])


def document(rng, depth=2):
    if depth == 0 or rng.random() < 0.4:
        return rng.choice([rng.choice(DOCUMENTS), rng.randrange(100)])
    parts = [document(rng, depth - 1) for _ in range(rng.randrange(4))]
    return rng.choice([parts, dict(zip(WORDS["key"], parts, strict=False))])


def json_list(rng):
    items = rng.choice([["a", "b", "1", "é"], ["a", "1", 1, 2, None], DOCUMENTS])
    return json.dumps(
        rng.choices(items, k=rng.choice([0, 1, 3, 6, 40])) if rng.random() < 0.95 else 1
    )


def json_pair(rng):
    return json.dumps([rng.choice(WORDS["key"]), document(rng)])


def json_word(rng):
    return json.dumps(rng.choice([text(rng), number(rng)]))


def day(rng):
    usual = date(rng.choice([1, 1582, 1999, 2024]), 1, 1) + timedelta(rng.randrange(366))
    odd = ["infinity", "-infinity", "0044-03-16 BC", "9999-12-31", "2024-02-29", "2023-01-31"]
    return str(usual) if rng.random() < 0.7 else rng.choice(odd)


def server_pattern(rng):
    atoms = [rng.choice(ATOMS) + rng.choice(COUNTS) for _ in range(rng.choice([1, 1, 2, 3, 4]))]
    for _ in range(rng.choice([0, 0, 1, 2])):
        first = rng.randrange(len(atoms))
        last = rng.randrange(first, len(atoms))
        atoms[first] = "(" + atoms[first]
        atoms[last] += ")"
    return "^" * (rng.random() < 0.2) + "".join(atoms) + "$" * (rng.random() < 0.2)


def program(rng):
    while True:
        try:
            return list(assemble(parse(*regexp_patterns.pattern(rng))).code)
        except Diagnostic:
            continue


SCALARS = {
    "text": text,
    "bigint": number,
    "integer": lambda rng: max(min(number(rng), 2**31 - 1), -(2**31)),
    "double precision": real,
    "boolean": lambda rng: rng.random() < 0.5,
    "date": day,
    "timestamp without time zone": lambda rng: day(rng).replace("-15", "-15 23:59:58.5"),
    "jsonb": lambda rng: json.dumps(document(rng)),
    "numeric": lambda rng: rng.choice(["1", "1.0", "-2.50", "NaN"]),
}


def listed(items, type):
    return f"ARRAY[{', '.join(map(quoted, items))}]::{type}[]"


def array(rng, type, draw):
    """Plain, expanded as in a variable, or of a shape that compiled code never has."""
    size = rng.choice([0, 1, 2, 3, 5, 12, 40])
    items = [None if rng.random() < 0.03 else draw(rng) for _ in range(size)]
    plain, shape = listed(items, type), rng.random()
    if shape < 0.04:
        return rng.choice([f"ARRAY[{plain}, {plain}]", f"pg_temp.shifted({plain})"])
    return f"pg_temp.expanded({plain})" if shape < 0.5 else plain


def _particular(rng, helper, name):
    """Where a parameter's type says too little of what is worth trying."""
    family = helper.partition("_")[0]
    if name == "program":
        return listed(program(rng), "integer")
    if helper.startswith("re_run") and name in ("s", "bytes"):
        subject = quoted(regexp_patterns.subject(rng))
        return f"convert_to({subject}, 'UTF8')" if name == "bytes" else subject
    if name in ("origin", "index") and family == "re":
        return str(rng.choice([0, 0, 0, 1, -1, 3]))
    if name == "index" and family in ("hash", "heap"):
        index = f"plruby.hash_index_{'int' if helper.endswith('int') else 'text'}(keys)"
        return rng.choice([index, index, "'{}'::integer[]"])
    chosen = {
        "pattern": lambda: server_pattern(rng),
        "flags": lambda: (
            rng.choice(["g", "g", "", "i"]) if family == "re" else text(rng, "-+0# ")[:2]
        ),
        "replacement": lambda: text(rng, ["x", "é", "\\", r"\1", r"\2", r"\&", r"\0"])[:8],
        "separator": lambda: rng.choice(["", " ", ",", "a", "aa", "é"]),
        "part": lambda: rng.choice(PIECES),
        "number": lambda: text(rng, NUMERALS) if family == "fmt" else rng.randrange(-1, 3),
        "s": lambda: text(rng, NUMERALS)[:22] if helper in _READERS else text(rng),
        "base": lambda: rng.choice([0, 1, 2, 10, 10, 10, 16, 36, 37, -1]),
        "width": lambda: rng.randrange(-12, 30),
        "places": lambda: rng.choice([-1, -1, 0, 1, 2, 2, 6, 12, 13]),
        "groups": lambda: rng.random() < 0.5 if helper == "re_run_pieces" else rng.randrange(3),
        "count": lambda: rng.randrange(-2, 50) if family == "heap" else number(rng),
        "start": lambda: rng.choice([0, 3, 1.5]) if family == "json" else number(rng),
    }
    if helper in ("flo_round", "flo_pow_int") and name in ("mode", "digits", "exponent"):
        modes = ["half_up"] * 4 + ["floor", "half_even"]
        return quoted(
            rng.choice(modes) if name == "mode" else rng.choice([2, rng.randrange(-1, 11)])
        )
    if helper in ("big_pow", "dec_to_i") and rng.random() < 0.8:
        return quoted(rng.randrange(-2, 70) if helper == "big_pow" else real(rng))
    if helper == "str_sha1":
        return quoted("\\x" + rng.randbytes(rng.randrange(140)).hex())
    if helper == "flo_to_d" and rng.random() < 0.7:
        return quoted(rng.uniform(-1, 1) * 10.0 ** rng.randrange(-5, 17))
    if helper == "str_tr" and rng.random() < 0.7:
        return quoted(text(rng, [*"abcxz-^é😀\\", "a-c", "b-y", "à-ü", "0-9"])[:12])
    if helper == "dec_parse" and name == "s" and rng.random() < 0.5:
        return quoted(real(rng))
    if helper == "flo_pow" and rng.random() < 0.6:
        return quoted(round(rng.uniform(-3, 9), 2))
    if helper == "str_lines" and name != "chomp" and rng.random() < 0.9:
        return quoted(text(rng, ["a", "é", "\n", "\r", "\r\n"]) if name == "s" else "\n")
    if helper == "json_compare" and rng.random() < 0.9:
        return quoted(rng.choice(["<", "<=", ">", ">="]) if name == "operator" else json_word(rng))
    if helper == "json_equal" and rng.random() < 0.7:
        return quoted(rng.choice(["1", "1.0", '"1"', '""', "true", "false", "null", "[1]", "[]"]))
    if helper == "json_index" and name == "key":
        return quoted(json.dumps(rng.choice([*WORDS["key"], 0, None])))
    if name in WORDS and family not in ("hash", "heap"):
        return quoted(rng.choice(WORDS[name]))
    return quoted(chosen[name]()) if name in chosen else None


def call(rng, helper, parameters):
    """A query of one call. `parameters` pairs each name with its type."""
    integers = helper.endswith("_int")
    element = rng.choice(["integer", "bigint"] if integers else ["text", "text", *SCALARS])
    given = {}
    for name, declared in parameters:
        type = f"{element}[]" if declared == "anyarray" else declared
        if type.startswith("any"):
            type = element if rng.random() < 0.8 else rng.choice([*SCALARS])
        draw = SCALARS.get(type.removesuffix("[]"))
        if helper in ("json_sift", "any_texts") and type == "jsonb":
            draw = json_list
        if helper == "json_like" and name == "items" and rng.random() < 0.8:
            draw = json_pair
        if helper == "json_join" and name == "items" and rng.random() < 0.7:
            draw = json_word
        if helper == "json_order" and rng.random() < 0.9:
            draw = rng.choice([SCALARS["bigint"], lambda rng: json.dumps(text(rng))])
        if helper == "ary_to_i":
            draw = SCALARS["integer"] if rng.random() < 0.7 else lambda rng: text(rng, NUMERALS)[:9]
        if helper == "json_sum" and rng.random() < 0.7:
            draw = SCALARS["bigint"]
        if rng.random() < 0.02 and name != "program":
            value = "NULL"
        elif (value := _particular(rng, helper, name)) is None:
            value = array(rng, type[:-2], draw) if type.endswith("[]") else quoted(draw(rng))
        given[name] = f"({value})::{type}" + ' COLLATE "C"' * (type == "text[]")
    keys = f" FROM (SELECT {given['keys']} OFFSET 0) AS given(keys)" if "keys" in given else ""
    arguments = ", ".join("keys" if name == "keys" else value for name, value in given.items())
    return f"SELECT plruby.{helper}({arguments})::text{keys}"
