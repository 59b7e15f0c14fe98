"""The Ruby syntax tree. Nodes compare by identity; `start` and `end` are positions, as in
`sources`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(eq_default=False)
def _node(cls: type[_T]) -> type[_T]:
    """A dataclass with a constructor alone: cheap to import and to build. Never mutate one."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # Else dataclass makes one up, slowly.
    return dataclass(eq=False, repr=False, match_args=False)(cls)


@_node
class Node:
    start: int
    end: int

    def __repr__(self) -> str:
        fields = (
            f"{v!r}" for k, v in vars(self).items() if k not in ("start", "end", "everything")
        )
        return f"{type(self).__name__}({', '.join(fields)})"


@_node
class Constant(Node):
    """`nil`, `true`, `false`, an Integer or a Float. `-1` is one literal, but not in `-1 ** 2`."""

    value: bool | int | float | None


@_node
class Text(Node):
    """Decoded text inside a literal.

    `anchors` holds (index in value, source position) wherever the two stop running in step, as
    after an escape or a heredoc's indentation. Index 0 stands at `start` unless it is listed.
    """

    value: str
    anchors: tuple[tuple[int, int], ...] = ()


@_node
class Str(Node):
    """Any String literal. A part is a `Text`, or a `Seq` for `#{}`; no two `Text`s adjoin."""

    parts: tuple[Node, ...]


@_node
class Sym(Node):
    parts: tuple[Node, ...]


@_node
class Regex(Node):
    """`Text` parts hold the pattern as Regexp#source gives it, escapes undecoded."""

    parts: tuple[Node, ...]
    flags: str


@_node
class Array(Node):
    """Also `%w[]`, `%i[]` and the bare lists of `a = 1, 2` and `return 1, 2`."""

    items: tuple[Node, ...]


@_node
class Hash(Node):
    """A key of None is `**value`. Without `braces`, these are a call's trailing keywords."""

    pairs: tuple[tuple[Node | None, Node], ...]
    braces: bool


@_node
class Range(Node):
    low: Node | None
    high: Node | None
    exclusive: bool


@_node
class Self(Node):
    pass


@_node
class Local(Node):
    name: str


@_node
class Const(Node):
    """A constant with its whole path: `PG::UniqueViolation`. A `top` one has leading colons."""

    name: str
    top: bool = False


@_node
class ConstOf(Node):
    """`self.class::LIMIT`."""

    owner: Node
    name: str


@_node
class Global(Node):
    """`$1`, `$~`, `$!`, `$name`, `@name` or `@@name`, with the sigil."""

    name: str


@_node
class Splat(Node):
    value: Node | None


@_node
class BlockPass(Node):
    """`&value`."""

    value: Node


@_node
class Param(Node):
    """A parameter. A `nested` one, `(a, b)`, has no name and destructures into `targets`."""

    kind: Literal["required", "optional", "rest", "keyword", "keyrest", "block", "nested"]
    name: str
    default: Node | None = None
    targets: Targets | None = None


@_node
class Block(Node):
    """A block. `_1` and `_2` arrive as required parameters; `|a,|` has an unnamed rest.

    `locals` names every variable that belongs to this block, its parameters included.
    """

    params: tuple[Param, ...]
    body: Node
    locals: tuple[str, ...]


@_node
class Lambda(Node):
    """`->(x) { }`. `lambda { }` and `proc { }` are calls."""

    block: Block


@_node
class Call(Node):
    """A method call, an operator (`+`, `-@`, `!=`, `[]`, `=~`) or a name that is no local.

    `at` is the position of the name or operator. `f.(x)` is named `call`.
    """

    receiver: Node | None
    name: str
    args: tuple[Node, ...]
    at: int
    block: Block | BlockPass | None = None
    safe: bool = False
    parens: bool = False


@_node
class MatchAssign(Node):
    """`/(?<name>.)/ =~ text`, which assigns a local for each named group."""

    call: Call
    names: tuple[str, ...]


@_node
class Yield(Node):
    args: tuple[Node, ...]


@_node
class Targets(Node):
    """`a, (b, c), *d`. An item is an assignment target, a `Targets`, or a `Splat` of a target."""

    items: tuple[Node, ...]


@_node
class Assign(Node):
    """The target is a Local, Const, Global or Targets, or the Call that would read the place."""

    target: Node
    value: Node


@_node
class OpAssign(Node):
    """`target op= value`; `op` is `+`, `||`, `&&`... and `at` is its position."""

    target: Node
    op: str
    value: Node
    at: int


@_node
class Annotation(Node):
    """A statement and the `#:: text` that ends its last line; `at` is the text's position.

    The subject is an Assign or OpAssign of a Local or Const, or a bare Local or Const. A bare
    name before `#::` is a local from there on.
    """

    subject: Node
    text: str
    at: int


@_node
class And(Node):
    left: Node
    right: Node


@_node
class Or(Node):
    left: Node
    right: Node


@_node
class Not(Node):
    value: Node


@_node
class Defined(Node):
    value: Node


@_node
class If(Node):
    """Also `unless` (with the branches swapped), the modifiers and `?:`."""

    test: Node
    then: Node | None
    otherwise: Node | None


@_node
class When(Node):
    tests: tuple[Node, ...]
    body: Node


@_node
class Case(Node):
    subject: Node | None
    whens: tuple[When, ...]
    otherwise: Node | None


@_node
class While(Node):
    """`until` has its test in a `Not`. `body_first` is `begin ... end while test`."""

    test: Node
    body: Node
    body_first: bool


@_node
class For(Node):
    target: Node
    source: Node
    body: Node


@_node
class Seq(Node):
    """Statements: a body, or parentheses."""

    statements: tuple[Node, ...]


@_node
class Rescue(Node):
    classes: tuple[Node, ...]
    target: Node | None
    body: Node


@_node
class Begin(Node):
    """`begin`, the `rescue` modifier, and any body that has `rescue` or `ensure` clauses."""

    body: Node
    rescues: tuple[Rescue, ...]
    otherwise: Node | None
    ensure: Node | None


@_node
class Jump(Node):
    kind: Literal["return", "break", "next", "retry"]
    value: Node | None


@_node
class Def(Node):
    """The `owner` is the `self` of `def self.name`."""

    name: str
    block: Block
    owner: Node | None = None


@_node
class Class(Node):
    """`class name < parent` or `module name`. With `singleton` it is `class << name`."""

    kind: Literal["class", "module", "singleton"]
    name: Node
    parent: Node | None
    block: Block


@_node
class Required(Node):
    """A library or a file, where it is first required."""

    block: Block


@_node
class Refused(Node):
    """What a library holds, but cannot be compiled. That matters only if it is reached."""

    message: str
    hint: str | None


@_node
class Super(Node):
    """`call` has the arguments and the block. A `bare` one passes on the method's own."""

    call: Call
    bare: bool


@_node
class In(Node):
    """`in pattern if guard`; an `unless` guard is in a `Not`.

    A pattern is one of the pattern nodes, a Local to bind, or any other node to test with `===`.
    """

    pattern: Node
    guard: Node | None
    body: Node


@_node
class CaseIn(Node):
    subject: Node
    clauses: tuple[In, ...]
    otherwise: Node | None


@_node
class Matches(Node):
    """`value in pattern`, or `value => pattern` if `required`."""

    value: Node
    pattern: Node
    required: bool


@_node
class Pin(Node):
    value: Node


@_node
class Alternatives(Node):
    patterns: tuple[Node, ...]


@_node
class Capture(Node):
    pattern: Node
    target: Local


@_node
class ArrayPattern(Node):
    """One `Splat` among the items is the rest; two make a find pattern."""

    const: Const | None
    items: tuple[Node, ...]


@_node
class HashPattern(Node):
    """`{name:}` has a Local as its pattern. `exact` is `**nil` or `{}`."""

    const: Const | None
    pairs: tuple[tuple[str, Node], ...]
    rest: Local | None
    exact: bool


class Note(NamedTuple):
    """A `#::` comment: where it starts, its text, and where that starts."""

    start: int
    text: str
    at: int


@_node
class Program(Node):
    """A whole body. `locals` names its own variables, without the parameters it was given.

    `magic` has the settings of comments such as `# frozen_string_literal: true`. `heads` are a
    library's `#::` comments that have a line to themselves.
    """

    body: Node
    locals: tuple[str, ...]
    magic: frozenset[tuple[str, str]] = frozenset()
    heads: tuple[Note, ...] = ()

    @cached_property
    def everything(self) -> list[Node]:
        """Many surveys of a body ask for its `descendants`."""
        return _descendants(self)


def children(part: Node | tuple[object, ...]) -> Iterator[Node]:
    """The nodes directly inside a node, or inside a tuple of its."""
    for item in vars(part).values() if isinstance(part, Node) else part:
        if isinstance(item, Node):
            yield item
        elif isinstance(item, tuple):
            yield from children(item)


def descendants(node: Node | None) -> list[Node]:
    """A node and all that it contains, outermost first."""
    return list(node.everything) if isinstance(node, Program) else _descendants(node)


def _descendants(node: Node | None) -> list[Node]:
    found = [node] if node else []
    for inner in found:
        found += children(inner)
    return found


def assigned_names(nodes: list[Node]) -> set[str]:
    """The locals that the assignments among these nodes set."""
    targets = (node.target for node in nodes if isinstance(node, (Assign, OpAssign, For)))
    parts = (part for each in targets if not isinstance(each, Call) for part in descendants(each))
    return {part.name for part in parts if isinstance(part, Local)}


def written_key(node: Node | None) -> tuple[str, str] | None:
    """The class and the text of a String or Symbol literal without interpolation."""
    match node:
        case Str(parts=(Text() as text,)):
            return "String", text.value
        case Sym(parts=(Text() as text,)):
            return "Symbol", text.value
    return None
