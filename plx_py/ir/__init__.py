"""The plpgsql syntax tree that lowering builds, the optimiser rewrites and `emit` prints.

A SQL type is always a string in the spelling of `SqlType.sql`. The optional `type` of a Field, Op
or Call is exactly what the server makes of it; without it, more temporaries and casts remain.
"""

from __future__ import annotations

from decimal import Decimal
from typing import Literal

from plx_py.frozen import frozen

BOOLEAN = "boolean"
SMALLINT = "smallint"
INTEGER = "integer"
BIGINT = "bigint"
FLOAT = "double precision"
NUMERIC = "numeric"
TEXT = "pg_catalog.text"
TEXTS = f"{TEXT}[]"
JSONB = "pg_catalog.jsonb"
BYTEA = "pg_catalog.bytea"
DATE = "pg_catalog.date"
TIMESTAMP = "timestamp without time zone"
TIMESTAMPTZ = "timestamp with time zone"
INTERVAL = "interval"
RECORD = "record"

PAST_ANY_ARRAY = 2**28
"""A subscript that no array has an element for."""


class Var:
    """A variable, compared by identity. The printer makes `name` unique and legal.

    - `local`: the author's. `temp`: the compiler's. Both are declared if they are used, and start
      as NULL.
    - `parameter`: the function's `number`th, counted from 1 as plpgsql counts them. `output` is
      one that every RETURN and RETURN NEXT reads. `name` is its SQL name, or "".
    - `counter`: declared by its `ForRange`, never assigned, and unknown outside that loop.
    - `special`: plpgsql's own, printed as it is: NEW, TG_OP, FOUND, SQLSTATE.
    """

    __slots__ = ("kind", "name", "number", "type")

    def __init__(
        self,
        name: str,
        type: str,
        kind: Literal["local", "temp", "parameter", "output", "counter", "special"] = "temp",
        number: int = 0,
    ) -> None:
        self.name = name
        self.type = type
        self.kind = kind
        self.number = number

    def __repr__(self) -> str:
        return f"<{self.name} {self.type}>"


class Label:
    """A loop's or block's label, compared by identity, and printed only where it is needed."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Expr:
    """An expression. Operands are evaluated left to right, and CASE, COALESCE, AND and OR stop
    early. No expression changes anything, but for a volatile `Call`."""

    __slots__ = ()


@frozen
class Lit(Expr):
    """A constant of this type; a str is the type's input text. A type of None is SQL's unknown."""

    value: bool | int | float | Decimal | str | None
    type: str | None


@frozen
class Ref(Expr):
    var: Var


@frozen
class Column(Expr):
    """A column of a query that the optimiser wrote."""

    table: str
    name: str
    type: str | None


@frozen
class Field(Expr):
    base: Expr
    name: str
    type: str | None = None


@frozen
class Index(Expr):
    base: Expr
    index: Expr


@frozen
class Slice(Expr):
    base: Expr
    low: Expr | None
    high: Expr | None


@frozen
class Op(Expr):
    """A built-in binary operator, AND, OR, IS [NOT] DISTINCT FROM, `= ANY` or AT TIME ZONE.

    `schema` qualifies an extension's operator.
    """

    op: str
    left: Expr
    right: Expr
    schema: str | None = None
    type: str | None = None


@frozen
class Unary(Expr):
    """NOT, `-`, `~`, IS [NOT] NULL, IS [NOT] TRUE, IS [NOT] FALSE or `COLLATE "C"`."""

    op: str
    operand: Expr


@frozen
class Call(Expr):
    """A function call. `names` go with the last arguments.

    A schema of None marks a name as the author wrote it, of which the optimiser assumes nothing.
    It is printed with `found_in`, or else left to the search_path. Lowering gives each volatile
    call a statement of its own.
    """

    schema: str | None
    name: str
    args: tuple[Expr, ...]
    names: tuple[str, ...] = ()
    volatility: Literal["immutable", "stable", "volatile"] = "immutable"
    variadic: bool = False
    type: str | None = None
    found_in: str | None = None


@frozen
class Form(Expr):
    """Syntax that looks like a call: COALESCE, NULLIF, GREATEST, LEAST or ROW."""

    keyword: str
    args: tuple[Expr, ...]


@frozen
class Case(Expr):
    whens: tuple[tuple[Expr, Expr], ...]
    otherwise: Expr | None


@frozen
class Cast(Expr):
    operand: Expr
    type: str


@frozen
class ArrayOf(Expr):
    """`ARRAY[...]`, whose items already have the element type of `type`."""

    items: tuple[Expr, ...]
    type: str


@frozen
class Guard(Expr):
    """The operand, or the Ruby error of this class if it is NULL. The operand is printed twice.

    For NoMethodError, `message` is the method's name.
    """

    operand: Expr
    error: str
    message: str

    @property
    def failure(self) -> tuple[str, ...]:
        """The helper that raises the error, and the texts that it takes after the operand."""
        on_nil = self.error == "NoMethodError"
        return ("nil_error", self.message) if on_nil else ("fail", self.error, self.message)


@frozen
class Read(Expr):
    """A column through an identity helper, which fails to resolve once it is no `type`."""

    operand: Expr
    type: str


@frozen
class Sql(Expr):
    """A SQL statement, or in an expression a subquery: one line of tokens around expressions.

    The author's statements hold only variables, their fields, constants and casts of them, since
    the planner evaluates anything else early. `columns` has the name and type of each result
    column if they are known. `plain` marks a SELECT that reads the same as a subquery: no data
    change, no row lock, no INTO. `computed` names the result columns that could raise. With
    `stored`, every one is a table's own, so that the planner can take none for a constant.
    """

    parts: tuple[str | Expr, ...]
    columns: tuple[tuple[str, str], ...] | None = None
    plain: bool = False
    computed: tuple[str, ...] = ()
    stored: bool = False


@frozen
class Dynamic:
    """`EXECUTE text USING ...`."""

    text: Expr
    using: tuple[Expr, ...] = ()


Query = Sql | Dynamic


@frozen
class Stmt:
    """A statement. `line` is the Ruby line that it stands for, counted from 1."""

    line: int


Body = tuple[Stmt, ...]


@frozen
class Assign(Stmt):
    """The target is a Ref, or a Field or Index of a target. The value converts as INSERT does."""

    target: Expr
    value: Expr


@frozen
class If(Stmt):
    """NULL takes `otherwise`."""

    test: Expr
    then: Body
    otherwise: Body = ()


@frozen
class Loop(Stmt):
    """LOOP, or WHILE if it has a test."""

    label: Label
    test: Expr | None
    body: Body


@frozen
class ForRange(Stmt):
    """An integer FOR, from `first` to `last`. `step` is positive."""

    label: Label
    var: Var
    first: Expr
    last: Expr
    body: Body
    step: Expr | None = None
    reverse: bool = False


@frozen
class ForEach(Stmt):
    """FOREACH over a one-dimensional array that is not NULL."""

    label: Label
    var: Var
    array: Expr
    body: Body


@frozen
class ForQuery(Stmt):
    """A loop over rows, into a record variable."""

    label: Label
    var: Var
    query: Query
    body: Body


@frozen
class Handler:
    """`WHEN ... THEN`. A condition is a SQLSTATE; none at all is OTHERS."""

    line: int
    conditions: tuple[str, ...]
    body: Body


@frozen
class Block(Stmt):
    label: Label
    body: Body
    handlers: tuple[Handler, ...] = ()


@frozen
class Exit(Stmt):
    """Leave a loop or a block."""

    label: Label


@frozen
class Continue(Stmt):
    label: Label


@frozen
class Return(Stmt):
    value: Expr | None


@frozen
class ReturnNext(Stmt):
    value: Expr | None


@frozen
class ReturnQuery(Stmt):
    query: Query


@frozen
class Raise(Stmt):
    """`RAISE level USING MESSAGE = ...`; with no options, the bare RAISE of a handler."""

    level: str
    options: tuple[tuple[str, Expr], ...]


@frozen
class Perform(Stmt):
    """Evaluate an expression that has no value to keep, such as a void function."""

    value: Expr


@frozen
class Run(Stmt):
    """Run a statement. A static one that returns rows needs `into`.

    `into` holds one record variable, or a scalar variable for each column.
    """

    query: Query
    into: tuple[Var, ...] = ()
    strict: bool = False


@frozen
class Diagnostics(Stmt):
    """GET [STACKED] DIAGNOSTICS. A rewrite keeps one that reads ROW_COUNT right after its query."""

    items: tuple[tuple[Var, str], ...]
    stacked: bool = False


@frozen
class Open(Stmt):
    cursor: Var
    query: Query
    scroll: bool = False


@frozen
class Command(Stmt):
    """Any other statement, without its semicolon: COMMIT, FETCH, MOVE, CLOSE, CALL, PERFORM.

    It may have any effect, reads its expressions and assigns `writes`.
    """

    sql: Sql
    writes: tuple[Var, ...] = ()


@frozen
class Function:
    """`parameters` has all of them in order. `results` has the type of each column of a set.

    With `copies_inner`, a loop makes a change that copies a collection, as to one inside another.
    """

    parameters: tuple[Var, ...]
    body: Body
    results: tuple[str, ...] = ()
    copies_inner: bool = False
