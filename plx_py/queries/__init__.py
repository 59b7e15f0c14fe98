"""SQL literals: where each interpolation stands, and what each statement is."""

from __future__ import annotations

from typing import Literal

from plx_py.diagnostics import Diagnostic
from plx_py.frozen import frozen

Wrapper = Literal["ident", "raw", "literal"]


@frozen
class Hole:
    """A `#{}` or a `$n`. `operand` numbers the interpolations first, and then the binds.

    `wrapper` is what the author put around it: `ident(x)`, `raw(x)` or `quote_literal(x)`.
    `is_joined` marks `items.join(", ")`, which is written to stand for several things.
    """

    operand: int
    position: int
    wrapper: Wrapper | None = None
    is_string: bool = False
    is_array: bool = False
    is_joined: bool = False


@frozen
class Word:
    """SQL that the author wrote, with the space before it, and its place in the Ruby source.

    If it names a `function` or a `type` without a schema, that has the name as the server reads it.
    """

    text: str
    position: int
    function: str = ""
    type: str = ""


@frozen
class Slot:
    """A place that is filled at each call.

    - `value`, and `list` inside `= ANY (...)`: one hole.
    - `string`: the content of SQL quotes. `name`: one identifier. `raw`: one hole, as SQL.
    - `column`: a name that stands alone in ORDER BY or GROUP BY, where a number is a position.

    `constant` marks a place where the grammar takes no parameter, `argument` one that tells the
    server little about its type, and `shapes` one that can change the type of a result column.
    A variable in a slot that `titles` would give a result column its name, which ORDER BY and
    GROUP BY would then find first. One that `takes_bigint` does so wherever it takes an int.
    """

    role: Literal["value", "list", "string", "name", "column", "raw"]
    pieces: tuple[str | Hole, ...]
    position: int
    constant: bool = False
    argument: bool = False
    shapes: bool = True
    titles: bool = False
    takes_bigint: bool = False

    @property
    def hole(self) -> Hole:
        return next(piece for piece in self.pieces if isinstance(piece, Hole))

    @property
    def is_text(self) -> bool:
        """Whether it changes the text of the statement."""
        return self.constant or self.role in ("name", "column", "raw")


Items = tuple[Word | Slot, ...]


@frozen
class Output:
    """What the text alone says of a result column: its name, and its type's spelling.

    The name is "" for an expression that has none, and None if it is interpolated.
    """

    name: str | None
    type: str | None


@frozen
class Statement:
    """One statement, without comments or line ends.

    `kind` is `unknown` where `raw` text hides the grammar. A `plain` SELECT reads the same as a
    subquery. One that `can_nest` may stand in a WITH.
    `stand_in` has the same result columns and no slot that is text. `outputs` is None
    where there is a `*`. `copied` names the result columns that are not computed, or is None if
    none is computed. `tables` names the relations of a SELECT that gives only their columns.
    `many` marks a SELECT that may give several rows, and says whether it has a LIMIT. `reads` has
    the tables and the clock, in words.
    """

    items: Items
    kind: Literal["select", "change", "call", "explain", "utility", "transaction", "unknown"]
    returns_rows: bool = True
    takes_parameters: bool = True
    plain: bool = False
    can_nest: bool = False
    stand_in: Items | None = None
    outputs: tuple[Output, ...] | None = None
    copied: frozenset[str] | None = frozenset()
    tables: tuple[str, ...] = ()
    many: Literal["", "limited", "unlimited"] = ""
    reads: tuple[str, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()

    @property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(item for item in self.items if isinstance(item, Slot))

    @property
    def keyword(self) -> str:
        """The first word, in upper case."""
        first = self.items[0]
        return first.text.strip().upper() if isinstance(first, Word) else ""

    @property
    def is_static(self) -> bool:
        """Whether plpgsql can hold it as it is, and so keep its plan."""
        return (
            self.kind in ("select", "change", "call")
            and self.keyword != "("
            and not any(slot.is_text for slot in self.slots)
        )
