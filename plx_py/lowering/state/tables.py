"""The method tables. An entry is a name, a signature and a lowering.

    STRING = table("String")
    STRING.sql("include?", "(String part) -> Boolean", 'strpos($0, $1 COLLATE "C") > 0')
    ENUMERABLE.ruby("count", "() {}", "n = 0; each { |x| n += 1 if yield x }; n")

A parameter is `Kind`, `Kind name`, `Kind name = default`, `Kind name: default` or `*Kind name`.
A kind may be a union (`String|Symbol`), `Any`, `Number`, or `Array[Kind]`, and ends in `?` if it
takes nil; otherwise nil raises. `{}` means that the entry takes a block. The result matters for
`sql` entries; `Size` is an `integer` that is never negative, `Natural` such a `bigint`.
Entries of one name are tried in order, first without converting any argument. Within a file that
is the order in which they are written; between files it is set by `Table.ranked`.
"""

from __future__ import annotations

import re
from bisect import insort
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

from plx_py import types
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.ruby_code import Code
from plx_py.syntax import ast
from plx_py.types import Kind, Type

if TYPE_CHECKING:
    from plx_py.lowering.state.context import Context
    from plx_py.lowering.state.values import Value


class _Changes(TypedDict, total=False):
    name: str
    receiver: Value
    args: list[Value]
    block: Block | None
    void: bool
    node: ast.Call | None
    keywords: bool
    splat: bool
    own: bool


@dataclass(eq=False)
class Send:
    """A call whose operands are lowered. A Python entry gets `args` in its signature's order,
    defaults and keywords filled in and a rest parameter spread out.

    With `keywords`, the last argument is a Hash written without braces. With `splat`, it is an
    Array written `*array`. `void` says that nothing uses the result. An `own` call has no receiver
    written, and may reach a private method.
    """

    name: str
    receiver: Value
    args: list[Value]
    block: Block | None = None
    void: bool = False
    node: ast.Call | None = None
    keywords: bool = False
    splat: bool = False
    own: bool = False

    def on(self, receiver: Value, args: list[Value]) -> Send:
        """The same call with other operands."""
        return self.but(receiver=receiver, args=args)

    def but(self, **changes: Unpack[_Changes]) -> Send:
        """As `dataclasses.replace`, which takes five times as long."""
        other = object.__new__(Send)
        other.__dict__.update(self.__dict__, **changes)
        return other

    @property
    def yields(self) -> Block:
        """The block of an entry that takes one."""
        assert self.block is not None
        return self.block


Lowering = Callable[["Context", Send], "Value"]
Interceptor = Callable[["Context", Send], "Value | None"]
Macro = Callable[["Context", ast.Call, bool], "Value"]


class Param(NamedTuple):
    """`kinds` is empty for `Any`; `element` is the kind inside `Array[...]`."""

    name: str
    kinds: tuple[str, ...]
    element: str | None
    nil: bool
    default: str | None
    keyword: bool
    rest: bool


_PARAM = re.compile(
    r"""(\*)?([\w|]+)(?:\[(\w+)\??\])?(\?)?(?:\ (\w+))?
    (?:(\ =|:)\ ((?:"(?:[^"\\]|\\.)*"|[^,"])+))?(?:,\ |$)""",
    re.VERBOSE,
)
_RANK = attrgetter("rank")
_SIGNATURE = re.compile(r"\((.*)\)( \{\})?(?: -> (.+))?")
_GROUPS = {"Any": (), "Number": types.NUMBERS, "Row": types.ROWS}
NAMED_TYPES = {
    "Nil": types.NIL,
    "Boolean": types.BOOLEAN,
    "Integer": types.INTEGER,
    "BigInteger": types.BIG,
    "Natural": types.NATURAL,
    "Size": types.SIZE,
    "Float": types.FLOAT,
    "BigDecimal": types.DECIMAL,
    "String": types.STRING,
    "Symbol": types.SYMBOL,
    "Date": types.DATE,
    "Time": types.TIME,
    "Duration": types.DURATION,
    "Json": types.JSON,
    "Bytes": types.BYTES,
    "IPAddr": types.IP,
}


def named_type(spelling: str) -> Type:
    if spelling.endswith("?"):
        return named_type(spelling[:-1]).or_nil
    if spelling.startswith("Array["):
        return types.array(named_type(spelling[6:-1]))
    return NAMED_TYPES[spelling]


@dataclass(eq=False)
class Entry:
    """One form of a method.

    `nil`: it takes a nil receiver too. `lazy`: a Python entry that evaluates each operand once and
    in order, so they need not be settled for it. `on_nil`: the error class and message for a nil
    argument, if not the usual TypeError. `keeps`: the parameters that a Python entry only stores or
    hands on. `raw`: it gets the call as it was made, whatever its arguments and its block.
    """

    owner: str
    signature: str
    sql: str | None = None
    ruby: Code | str | None = None
    python: Lowering | None = None
    nil: bool = False
    lazy: bool = False
    on_nil: tuple[str, str] | None = None
    keeps: str = ""
    raw: bool = False
    rank: int = 0

    @cached_property
    def _parts(self) -> tuple[str, str | None, str | None]:
        match = _SIGNATURE.fullmatch(self.signature)
        assert match, f"bad signature {self.signature!r} in {self.owner}"
        return match[1], match[2], match[3]

    @cached_property
    def params(self) -> tuple[Param, ...]:
        params = []
        for n, match in enumerate(_PARAM.finditer(self._parts[0])):
            rest, union, element, nil, name, mark, default = match.groups()
            kinds = tuple(k for kind in union.split("|") for k in _GROUPS.get(kind, (kind,)))
            takes_nil = bool(nil) or not kinds or default == "nil"
            name = name or f"arg{n + 1}"
            params.append(Param(name, kinds, element, takes_nil, default, mark == ":", bool(rest)))
        return tuple(params)

    def stores(self, param: Param) -> bool:
        """Whether its Python only keeps an argument, or hands it on, and so takes any value."""
        return self.owner.startswith(("#", "Shared")) or param.name in self.keeps.split()

    @property
    def takes_block(self) -> bool:
        return self._parts[1] is not None

    @property
    def result(self) -> str | None:
        """The result's spelling; `Self` is the receiver's type."""
        return self._parts[2]


@dataclass(eq=False)
class Table:
    """The methods of a kind, of a module such as Enumerable, or, as `Math.`, of a constant.

    Names that start with two underscores are the compiler's own. `view` converts a receiver to a
    type whose table has the method. `interceptors` see every call first, also one on nil, and an
    operator whose right side has this kind; each gives None to pass.
    """

    name: str
    ancestors: tuple[str, ...] = ()
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    view: Interceptor | None = None
    interceptors: list[Interceptor] = field(default_factory=list)
    rank: int = 0

    def ranked(self, rank: int) -> Table:
        """This table, for a file that adds forms to another file's methods. The lowest rank is
        tried first, and the usual one is 0."""
        return replace(self, rank=rank)

    def _add(self, names: str, entry: Entry) -> None:
        entry.rank = self.rank
        for name in names.split():
            insort(self.entries.setdefault(name, []), entry, key=_RANK)

    def sql(
        self,
        names: str,
        signature: str,
        template: str,
        *,
        nil: bool = False,
        on_nil: tuple[str, str] | None = None,
    ) -> None:
        """`$0` is the receiver, unless that is a constant or absent; the arguments follow."""
        self._add(names, Entry(self.name, signature, sql=template, nil=nil, on_nil=on_nil))

    def ruby(
        self,
        names: str,
        signature: str,
        body: Code | str,
        *,
        nil: bool = False,
        on_nil: tuple[str, str] | None = None,
    ) -> None:
        """The body is inlined, with `self`, `yield` and the parameters by name. See `ruby_code`."""
        self._add(names, Entry(self.name, signature, ruby=body, nil=nil, on_nil=on_nil))

    def python(
        self,
        names: str,
        signature: str,
        *,
        nil: bool = False,
        lazy: bool = False,
        on_nil: tuple[str, str] | None = None,
        keeps: str = "",
    ) -> Callable[[Lowering], Lowering]:
        return partial(
            self._register,
            names,
            Entry(self.name, signature, nil=nil, lazy=lazy, on_nil=on_nil, keeps=keeps),
        )

    def raw(self, names: str) -> Callable[[Lowering], Lowering]:
        return partial(
            self._register, names, Entry(self.name, "(*Any arguments)", nil=True, raw=True)
        )

    def _register(self, names: str, entry: Entry, function: Lowering) -> Lowering:
        entry.python = function
        self._add(names, entry)
        return function

    def refuse(self, names: str, hint: str) -> None:
        """Refuse these methods, or their forms that no entry takes, with the alternative."""
        self.refusals.update(dict.fromkeys(names.split(), hint))

    def intercepts(self, function: Interceptor) -> Interceptor:
        self.interceptors.append(function)
        return function

    def views(self, function: Interceptor) -> Interceptor:
        self.view = function
        return function


TABLES: dict[str, Table] = {}
MACROS: dict[str, Macro] = {}
GENERAL_MACROS: dict[str, Macro] = {}
"""These take the others' place in the general model."""
CONSTANTS: dict[str, Callable[[Context], Value]] = {}
MODERN: dict[str, dict[str, Interceptor]] = {}
"""By a method's name and its receiver's kind, what takes its calls under `# ruby: 4.0`."""
GLOBALS: list[Callable[[Context, str], Value | None]] = []
"""Readers of `$1` and its like. Each gives None for a name that is not its own."""

_COMPARABLE = (Kind.STRING, Kind.SYMBOL, Kind.DATE, Kind.TIME, Kind.DURATION, Kind.ENUM)
_ENUMERABLE = (Kind.ARRAY, Kind.HASH, Kind.SET, Kind.RANGE, Kind.ENUMERATOR, Kind.QUERY)


def table(name: str, *ancestors: str) -> Table:
    """The table of this name. `Object` is everyone's last ancestor; `Kernel` has no receiver."""
    if name not in TABLES:
        usual: tuple[str, ...] = ("Numeric",) if name in types.NUMBERS else ()
        usual += ("Comparable",) if name in (*types.NUMBERS, *_COMPARABLE) else ()
        usual += ("Enumerable",) if name in _ENUMERABLE else ()
        TABLES[name] = Table(name, ("AnyRow",) if name in types.ROWS else usual)
    if ancestors:
        TABLES[name].ancestors += tuple(a for a in ancestors if a not in TABLES[name].ancestors)
    return TABLES[name]


def tables_of(type: Type) -> list[Table]:
    """Where a value's methods are looked up, before its view and `Object`."""
    if type.kind != Kind.CLASS:
        own = table(type.kind)
        return [own, *map(table, own.ancestors)]
    if type.name == "Kernel":
        return [table("Kernel")]
    found = TABLES.get(f"{type.name}.")
    return [*((found, *map(table, found.ancestors)) if found else ()), table("Class")]


def responds(type: Type, name: str) -> bool:
    """Whether the type's own tables know a method, if only to refuse it."""
    return any(name in t.entries or name in t.refusals for t in tables_of(type))


def macro(names: str, *, general: bool = False) -> Callable[[Macro], Macro]:
    """Register `f(c, node, void)` for a call without a receiver, its arguments not lowered."""

    def register(function: Macro) -> Macro:
        (GENERAL_MACROS if general else MACROS).update(dict.fromkeys(names.split(), function))
        return function

    return register


def constant(names: str) -> Callable[[Callable[[Context], Value]], Callable[[Context], Value]]:
    """Register a constant such as `Float::INFINITY`."""

    def register(function: Callable[[Context], Value]) -> Callable[[Context], Value]:
        CONSTANTS.update(dict.fromkeys(names.split(), function))
        return function

    return register
