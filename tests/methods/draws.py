"""Drawing calls of a table entry: a receiver, arguments and a block of the kinds that it takes."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal
from random import Random

from psycopg.types.json import Jsonb

from plx_py import library
from plx_py.lowering.state.tables import TABLES
from tests.methods.programs import Program, ruby_literal

_WORDS = [
    *("", "a", "b", "ab", "abc", "banana", "A", "Hello World", " a  b\t", "a,b,,", "x\ny\r\n"),
    *("é", "Ünï çødé", "ß日本😀", 'it\'s "q" \\', "12", "-3.5e2x", "0x1F", "a-c", "^a", "user_id"),
    *("%d %s", "%Y-%m-%d", "2024-02-29", "[1, 2]", "YWI=", "/a/b.rb", " "),
]
_DOCUMENTS = [
    *(None, True, False, 0, 1, -7, 2.5, "", "a", "12", "é b", [], [1, 2, 2], ["b", "a"], {}),
    *([[1, 2], [3]], [1, None, "a"], {"a": 1, "b": 2}, {"a": {"b": [1]}, "b": None, "ab": "x"}),
    [{"a": 2}, {"a": 1}],
]
_ADDRESSES = ("10.1.2.3", "10.9.0.1/8", "127.0.0.1", "8.8.8.0/255.255.255.0", "::1", "fe80::2/64")
_ADDRESSES += ("::ffff:192.168.0.1", "2001:db8:0:0:1::/80")
_INSTANTS = [(2024, 2, 29, 0, 0, 0), (2023, 12, 31, 23, 59, 59), (1969, 7, 20, 20, 17, 40, 500000)]
_INSTANTS += [(2021, 1, 3, 12, 0, 0), (2024, 3, 10, 7, 30, 0), (2000, 1, 31, 9, 5, 1, 123456)]
SCALARS = {
    "Integer": ("bigint", [0, 0, 1, 1, 2, 2, 3, 4, 5, 7, 10, 12, 37, -1, -1, -2, -3, -8]),
    "Float": ("float8", [0.0, 1.0, -1.0, 0.5, 2.5, -2.5, 0.1, 3.75, -0.001, 2.675, 12.345]),
    "BigDecimal": (
        "numeric",
        list(map(Decimal, ("0", "1", "2.5", "-2.5", "0.125", "19.99", "-7"))),
    ),
    "String": ("text", _WORDS),
    "Boolean": ("boolean", [True, False]),
    "Date": ("date", [date(*parts[:3]) for parts in _INSTANTS]),
    "Time": ("timestamptz", [datetime(*parts, tzinfo=UTC) for parts in _INSTANTS]),
    "Json": ("jsonb", [None if value is None else Jsonb(value) for value in _DOCUMENTS]),
}
_LARGE = {
    "Integer": [255, 1000, -12345, 2**31 - 1, -(2**31), 2**53 + 1],
    "Float": [1e15, -1e20, 1e-7],
}

# `<Kind>` draws a value, `<Kind[]>` an Array, and E is the kind of the program's elements.
SHAPES = {
    "Nil": ["nil"],
    "Symbol": [":a", ":b", ":up", ":even", ":day", ":monday", ":size", ":+", ":nfd", ":ascii"],
    "Array": ["<E[]>", "<E[]>", "<E[]>", "<E[]>.zip(<Integer[]>)", "<E[]>.each_slice(2).to_a"],
    "Tuple": ["[<E>, <E>]", "[<E>, <E>, <E>]", "[<String>, <Integer>]", "[]"],
    "Hash": ["<E[]>.tally", "<String[]>.zip(<E[]>).to_h", "<E[]>.each_with_index.to_h"],
    "Shape": ["{a: <E>, b: <E>}", '{"a" => <E>, "b" => <String>}', "{b: <E>}"],
    "Set": ["<E[]>.to_set"],
    "Range": ["(<Integer>..<Integer>)", "(<Integer>...<Integer>)"],
    "Enumerator": ["<E[]>.each_with_index", "<E[]>.each", "<E[]>.map", "<Integer>.times"],
    "Regexp": ["/a/", "/(a)(n)?/", "/\\s+/", "/[a-c]*/i", "/(?<a>\\w)\\w/", "/^.|$/", "/a|an/"],
    "MatchData": ["<String>.match(/(.)(b)?/)", "<String>.match(/(?<a>[a-z]+)(?<b>.)?/)"],
    "Duration": ["<Integer>.days", "<Integer>.months", "<Integer>.minutes", "(1.year + 2.hours)"],
    "Rational": ["(<Date> - <Date>)", "Rational(<Integer>, 6)"],
    "ZonedTime": ["<Time>.utc", '<Time>.in_time_zone("America/New_York")'],
    "TimeZone": ['ActiveSupport::TimeZone["Asia/Tokyo"]'],
    "Bytes": ["Digest::MD5.digest(<String>)", "<String>.b"],
    "IPAddr": [f'IPAddr.new("{each}")' for each in _ADDRESSES],
    "Digest": ["Digest::MD5.new", 'OpenSSL::Digest.new("sha256")'],
    "Pathname": ["Pathname(<String>)", 'Pathname("/a/../b/./c.rb")', 'Pathname("../a/")'],
    "Lazy": ["<E[]>.lazy", "<E[]>.lazy.map { _1 }"],
    "Encoding": ["Encoding::UTF_8"],
    "Class": ["Integer", "String", "Array", "Numeric"],
    "JsonClass": ["<Json>.class"],
    "ErrorClass": ["KeyError.new(<String>).class"],
    "URI": ['URI.parse("https://u:p@a.test:8443/b/c?d=1#e")', 'URI("/a?b")', "URI(<String>)"],
    "Proc": ["->(x) { x.to_s }"],
    "Error": ["ArgumentError.new(<String>)"],
}
MODULES = {
    "Numeric": ["Integer", "Float", "BigDecimal"],
    "Comparable": ["Integer", "Float", "String", "Date", "Time"],
    "Enumerable": ["Array", "Array", "Hash", "Range", "Set", "Tuple", "Enumerator"],
    "Calendar": ["Date", "Time", "ZonedTime"],
    "Clock": ["Time", "ZonedTime"],
    "Object": [*SCALARS, "Nil", "Symbol", "Array", "Hash"],
}
ONLY_IN_SQL = {
    "AnyRow",
    "Row",
    "Composite",
    "OpenRow",
    "Yielder",
    "Query",
    "Untyped",
    "Enum",
    "Other",
    "Column",
    "Cursor",
    "Records",
    "SomeClass",
}
"""Ruby has no values of these kinds to compare with."""

_BY_NAME = {
    ("Symbol", "option"): [":ascii", ":fold"],
    ("Symbol", "invalid"): [":replace"],
    ("Symbol", "undef"): [":replace"],
    ("String", "Encoding", "encoding"): ['"UTF-8"'],
    ("Symbol", "form"): [":nfc", ":nfd", ":nfkc"],
    ("String", "format"): ['"H*"', '"C*"', '"U*"', '"%Y-%m-%d"', '"%d %s"'],
    ("String", "algorithm"): ['"SHA256"', '"sha1"', '"MD5"'],
}
_BLOCKS = [
    *("{ |x| x }", "{ |x| x.to_s }", "{ |x| x.to_s.size }", "{ |x| x.to_s.size.odd? }"),
    *("{ |x| [x, 1] }", "{ |x| x == <E> }", "{ |x| seen << x.inspect; seen.size > 1 }"),
    *("{ |a, b| a <=> b }", "{ |a, b| a + b }", "{ |a, b| b }", "{ |a, b| [b, a] }"),
    *("{ |a, b| seen << [a, b].inspect; a == b }", "{ |a, b, c| c }", "{ <E> }"),
]
_COMPARING = ("sort", "sort!", "min", "max", "minmax")
_COMPARISONS = ["{ |a, b| a <=> b }", "{ |a, b| b <=> a }", "{ |a, b| a.inspect <=> b.inspect }"]
_VARYING = re.compile(
    # Chance and the clock.
    r"rand|sample|shuffle|SecureRandom|Time\.(new|now)(?!\([p(])"
    r"|\.(now|today|current|ago|from_now|since|until|after|before|yesterday|tomorrow)(?![\w(])"
    # jsonb has only String keys, and numeric keeps its own number of digits.
    r"|symbolize_keys|deep_transform_keys|it\.sqrt"
)
_SHOWN_BY = {
    # Results that have no `inspect`.
    r"Lazy#.*|Enumerator#\+|.*#(lazy|chain|chunk(_while)?|slice_(after|before|when))": "to_a",
    r".*Digest.*\.new": 'hexdigest("a")',
    r"URI\.parse|Kernel#URI": "to_s",
    r"ActiveSupport::TimeZone\.(\[\]|new)|Time\.(find_zone!?|zone)": 'parse("2024-01-01")',
}
_DURATION = re.compile(r"\.(second|minute|hour|day|week|fortnight|month|year)s?\b|Duration")
_CHANGEABLE = ("String", "Array", "Tuple", "Hash", "Shape", "Set", "Json")
_TAKE_EXPONENTS = (
    "**",
    "pow",
    "<<",
    ">>",
    "[]",
    "round",
    "floor",
    "ceil",
    "truncate",
    "to_d",
    "to_s",
    "to_fs",
)
_OPERATOR = re.compile(r"[^\w\[]+")


def can_draw(kind):
    return kind.endswith(".") or kind in ("Kernel", *SCALARS, *SHAPES, *MODULES)


def entries():
    """Each public entry that Ruby can run too, with its names, under a label such as
    `String#end_with?(*String parts)`. Nothing here follows the order of registration."""
    library.load()
    library.load_general()
    names = {}
    for table in list(TABLES.values()):
        for name, forms in table.entries.items():
            for entry in forms:
                needed = [[table.name], *(p.kinds for p in entry.params if p.kinds)]
                in_ruby = all(any(map(can_draw, kinds)) for kinds in needed)
                if (
                    in_ruby
                    and not name.startswith("__")
                    and not entry.raw
                    and not name.startswith("require")
                ):
                    names.setdefault(entry, []).append(name)
    labelled = {_label(entry, min(own)): (entry, sorted(own)) for entry, own in names.items()}
    return dict(sorted(labelled.items()))


def _label(entry, name):
    return _qualified(entry.owner, name) + entry.signature.partition(" -> ")[0]


def _qualified(owner, name):
    return owner + name if owner.endswith(".") else f"{owner}#{name}"


class Draw:
    """One program. None, some or all of its values are literals, and the rest parameters.

    Each entry has a seed of its own, so that a new one leaves the others' programs as they are.
    """

    def __init__(self, seed, label, entry, names):
        self.random = random = Random(f"{seed} {label}")
        self.entry, self.name = entry, random.choice(names)
        self.element = random.choice(["Integer"] * 4 + ["String"] * 4 + [*SCALARS])
        self.literals = random.choice([0, 0, 0, 0.5, 0.5, 1])
        self.parameters, self.sources, self.kinds = {}, [], set()

    def program(self, rows):
        owner = self.entry.owner
        constant = owner.endswith(".") or owner == "Kernel"
        kind = self.random.choice(MODULES.get(owner, [owner]))
        if kind in SCALARS and self.random.random() < 0.7:
            self.element = kind
        lines = ["seen = []"]
        if not constant:
            lines.append(f"it = {self._operand(kind)}")
        call = self._call("" if owner == "Kernel" else owner if constant else "it.")
        shape = "; ".join([*lines[1:], call])
        shape = re.sub(r"\bp\d+\b", lambda name: f"<{self.parameters[name[0]]}>", shape)
        lines.append(f"got = {call}")
        if self.name in ("digest", "random_bytes") or (constant and self.name == "bytes"):
            lines.append('got = got.unpack1("H*")')
        for pattern, method in _SHOWN_BY.items():
            if re.fullmatch(pattern, _qualified(owner, self.name)):
                lines.append(f"got = got&.{method}")
        if _DURATION.search(" ".join(lines)):
            lines.append("got = got.is_a?(ActiveSupport::Duration) ? got.to_f : got")
        shown = ["got", *(["it"] * (kind in _CHANGEABLE))]
        shown += ["seen"] * ("seen" in call)
        lines.append('"' + " | ".join(f"#{{{name}.inspect}}" for name in shown) + '"')
        body = "; ".join(lines["seen" not in call :])
        return Program(
            body,
            self.parameters,
            [[source() for source in self.sources] for _ in range(rows if self.sources else 1)],
            tolerance=self._tolerance(body),
            unordered="Json" in self.kinds or "JSON" in owner or self.name == "as_json",
            varying=bool(_VARYING.search(call)) or self._differs_by_design(call),
            method="" if owner == "Json" else self.name,
            case=f"{_qualified(owner, self.name)}: {shape}",
        )

    def _differs_by_design(self, call):
        """How a Time, a BigDecimal and a widened Integer print, and keys that become JSON."""
        keyed = "Json" in self.kinds and re.search(r"reverse_merge|with_defaults|tally", call)
        decimal = "BigDecimal" in self.kinds and re.search(r"join|to_s\.size|\* [(p]", call)
        widened = "Float" in self.kinds and re.search(r"(inject|reduce).*to_s", call)
        return bool(
            keyed or widened or (decimal and self.entry.owner not in MODULES["Numeric"])
        ) or ("_json" in call and "Time" in self.kinds)

    def _tolerance(self, body):
        """An interval counts microseconds, numeric keeps its scale, and mixed numbers widen."""
        if "Duration" in body or ("Rational" in body and "BigDecimal" in self.kinds):
            return 1e-6
        kinds = self.kinds | (
            {"Integer"} if re.search("tally|with_index|times|fill|<=>|size", body) else set()
        )
        return 1e-14 if "BigDecimal" in self.kinds or {"Float", "Integer"} <= kinds else 0

    def _call(self, prefix):
        args, ended = [], False
        for param in self.entry.params:
            left_out = param.default is not None and self.random.random() < 0.4
            ended = ended or (left_out and not param.keyword)
            if left_out if param.keyword else ended and param.default is not None:
                continue
            for _ in range(self.random.randint(0, 2) if param.rest else 1):
                args.append(f"{param.name}: " * param.keyword + self._argument(param))
        blocks = _COMPARISONS if self.name in _COMPARING else _BLOCKS
        block = f" {self._fill(self.random.choice(blocks))}" if self.entry.takes_block else ""
        if self.name == "[]=":
            return f"({prefix[:-1]}[{', '.join(args[:-1])}] = {args[-1] if args else 'nil'})"
        if _OPERATOR.fullmatch(self.name) and len(args) == 1 and prefix:
            return f"({prefix[:-1]} {self.name} {args[0]})"
        listed = f"({', '.join(args)})" if args or not prefix else ""
        return f"{prefix}{self.name}{listed}{block}"

    def _argument(self, param):
        kinds = [kind for kind in param.kinds if can_draw(kind)]
        if param.default not in (None, "nil") and self.random.random() < 0.2:
            return param.default
        if (named := (*kinds, param.name)) in _BY_NAME and self.random.random() < 0.8:
            return self.random.choice(_BY_NAME[named])
        if param.element in SCALARS:
            return self._fill(f"<{param.element}[]>")
        own = self.entry.owner
        anything = [self.element] * 5 + ["Integer", "String", "Nil", "Array", "Symbol"]
        if "Json" in (own, self.element):  # It takes a Symbol or a Date for its text.
            kinds = [kind for kind in kinds if kind != "Symbol"] or kinds
            anything = ["Json", "Integer", "Float", "String", "Nil", "Boolean"]
        anything += [own] * 5 * (own in SHAPES or own in SCALARS)
        return self._operand(self.random.choice(kinds or anything))

    def _operand(self, kind):
        kind = self.random.choice(MODULES.get(kind, [kind]))
        return self._fill(self.random.choice(SHAPES[kind]) if kind in SHAPES else f"<{kind}>")

    def _fill(self, shape):
        return re.sub(r"<([A-Z]\w*)(\[\])?>", lambda m: self._value(m[1], bool(m[2])), shape)

    def _value(self, kind, many):
        kind = self.element if kind == "E" else kind
        self.kinds.add(kind)
        type, pool = SCALARS[kind]
        # Large numbers only where they cannot be a count of anything.
        counts = self.entry.takes_block or (self.name in _TAKE_EXPONENTS and self.sources)
        if self.entry.owner in ("Integer", "Float", "Numeric") and not (counts or self.literals):
            pool = pool + _LARGE.get(kind, [])

        def one(among=pool, nils=0.03):
            return None if self.random.random() < nils else self.random.choice(among)

        def several():
            among = self.random.sample(pool, min(4, len(pool)))
            return [one(among) for _ in range(self.random.choice([0, 1, 2, 3, 3, 4, 6]))]

        if self.random.random() < self.literals and kind not in ("Json", "Time"):
            return f"({ruby_literal(several() if many else one(nils=0))})"
        name = f"p{len(self.parameters)}"
        self.parameters[name] = type + "[]" * many
        self.sources.append(several if many else one)
        return name
