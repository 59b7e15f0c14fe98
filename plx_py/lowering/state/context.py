"""The state of one walk over a body: the statements so far, and what holds at this point."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from typing import Any, Literal, NamedTuple, NoReturn, Protocol, TypeVar

from plx_py import diagnostics, ir, limits, types
from plx_py.catalog import Catalog, Signature
from plx_py.diagnostics import Diagnostic
from plx_py.ir import build, errors
from plx_py.ir.places import Place
from plx_py.lowering.state import flow, sharing
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.facts import Facts, Memo, Note
from plx_py.lowering.state.flow import Env, Scope, State, Variable
from plx_py.lowering.state.general import General
from plx_py.lowering.state.targets import Ensure, Target
from plx_py.lowering.state.values import NIL, Value
from plx_py.sources import Sources
from plx_py.syntax import ast, mentions

_T = TypeVar("_T")
_K = TypeVar("_K")
_N = TypeVar("_N", bound=ast.Node)
_REWRITES: Memo[object, ast.Node] = Memo()
_SURVEYS: Memo[object, Any] = Memo()
_LOWERINGS: dict[type, Callable[[Context, Any, bool], Value]] = {}
_GENERAL_LOWERINGS: dict[type, Callable[[Context, Any, bool], Value]] = {}


def lowers(*nodes: type, general: bool = False) -> Callable[[_T], _T]:
    """Register `f(c, node, void)`; `void` says that nothing uses the value.

    A `general` one takes the other's place in the general model.
    """

    def register(function: Any) -> Any:
        (_GENERAL_LOWERINGS if general else _LOWERINGS).update(dict.fromkeys(nodes, function))
        return function

    return register


def plainly(c: Context, node: ast.Node, void: bool) -> Value:
    """Lower a node as the plain model does."""
    return _LOWERINGS[type(node)](c, node, void)


class Outgrown(Exception):
    """This body needs the general model."""


class Unreachable(Exception):
    """Control never gets past the statement just emitted.

    Only Context raises it: when it has emitted a statement that leaves, or when no branch goes on.
    So code is never left out unless what stands before it cannot run into it.
    """


class Frame(NamedTuple):
    """What a piece of Ruby sees from where it is written. `pinned` code is inlined, and takes the
    line of its caller. `callers` has what is being inlined around it, and `home` the class and the
    method that it is in, as `classes.model.Home`. `method` is that method's name in messages."""

    scope: Scope
    method_scope: Scope
    pinned: bool = False
    block: Block | None = None
    on_return: Target | None = None
    on_break: Target | None = None
    on_next: Target | None = None
    on_retry: Target | None = None
    rescued: Value | None = None
    callers: tuple[object, ...] = ()
    home: object = None
    method: str = ""


class Database(Protocol):
    """What the walk hands over to `lowering.database`, which stands above it."""

    def call_function(self, c: Context, node: ast.Call, schema: str | None, void: bool) -> Value:
        """A call or a bare name that is not Ruby's. The arguments are not lowered yet."""

    def assigned_value(self, c: Context, node: ast.Assign) -> Value | None:
        """The value of an assignment, if it is a SQL literal that must be kept as one."""


@dataclass(eq=False)
class Unit:
    """The function being compiled."""

    sources: Sources
    signature: Signature
    catalog: Catalog
    database: Database
    program: ast.Program
    parameters: tuple[ir.Var, ...]
    variables: tuple[Variable, ...]
    defers_calls: bool
    general: General | None
    linked: Mapping[int, bool]
    finds_every_error: bool
    facts: Facts = field(default_factory=Facts)
    memos: defaultdict[object, dict[Any, Any]] = field(default_factory=lambda: defaultdict(dict))
    constants: dict[str, Variable] = field(default_factory=dict)


class Arm(NamedTuple):
    """A branch, lowered apart. `env` is None if control never reaches its end."""

    body: list[ir.Stmt]
    value: Value
    env: Env | None


class Change(NamedTuple):
    """A change to the object at `path` in `root`, which `holders` may share.

    With no path, `root` was given another object.
    """

    root: Variable
    path: sharing.Path | None
    holders: sharing.Shares
    displaces: Hashable


@dataclass(eq=False, slots=True)
class Point:
    """Where the walk stands. An arm works on a copy, so nothing that it sets here outlasts it.

    `body` collects statements, and `env` describes the variables after the last. `at` is the
    position that a refusal points at, and `path` numbers the chain of calls that inlined `node`.
    `loops` and `protected` count the loops and the blocks with handlers that are open. Each of the
    `watchers` gathers the states that a handler may find.

    `rescuing` names the classes that those handlers take. `doubts` is set in code for a class that
    the value may never have, and gathers its refusals. `trail` has each method that is being
    inlined, with the position of its call, and `machine` is as in `routines`.
    """

    body: list[ir.Stmt]
    env: Env
    frame: Frame
    node: ast.Node
    line: int = 1
    at: int = 0
    path: int = 0
    loops: int = 0
    protected: int = 0
    ensures: tuple[Ensure, ...] = ()
    watchers: tuple[Env, ...] = ()
    catches: tuple[tuple[object, Target], ...] = ()
    conditional: bool = False
    rescuing: tuple[str, ...] = ()
    doubts: list[Diagnostic] | None = None
    trail: tuple[tuple[str, int], ...] = ()
    machine: object = None


_SURROUNDINGS = attrgetter(*(each.name for each in fields(Point)[2:]))
"""All of a Point but its body and its env."""


class Context:
    """One round."""

    def __init__(self, unit: Unit, scope: Scope) -> None:
        self.unit = unit
        self.facts = unit.facts
        self.catalog = unit.catalog
        self.general = unit.general
        self._lowerings = (_LOWERINGS | _GENERAL_LOWERINGS) if unit.general else _LOWERINGS
        self.point = Point([], {}, Frame(scope, scope), unit.program)
        self.live: list[Variable] = []
        self.methods: dict[str, ast.Def] = {}
        self.made: list[ir.Expr] = []
        self.written: list[ir.Var] = []
        self.changes: list[Change] = []
        self.clash: tuple[types.Type, types.Type] | None = None
        self.error: Diagnostic | None = None
        self.errors: list[Diagnostic] = []
        self.warnings: dict[tuple[int | None, str], Diagnostic] = {}
        self._notes: defaultdict[object, dict[Any, Any]] = defaultdict(dict)
        self._seen: dict[Hashable, int] = {}
        self.steps = 0
        self.inlined_calls = 0

    @property
    def env(self) -> Env:
        return self.point.env

    @property
    def frame(self) -> Frame:
        return self.point.frame

    @property
    def line(self) -> int:
        return self.point.line

    # Walking

    def lower(self, node: ast.Node, void: bool = False) -> Value:
        self.steps += 1
        if not self.steps & 255:
            self._check_budget()
        point = self.point
        outer, at, point.node = point.node, point.at, node
        if not point.frame.scope.library:
            point.at = node.start
        value = self._lowerings[type(node)](self, node, void)
        point.node, point.at = outer, at
        return value

    def line_at(self, position: int) -> int:
        """The line of a statement that is written at a position, in the current frame."""
        frame, sources = self.point.frame, self.unit.sources
        if frame.scope.library or position < 0:
            return self.point.line
        source = sources.at(position)
        row = source.line_of(position)
        if source is sources.body and not frame.method:
            return int(self.point.line) if frame.pinned else row
        return Place(self.point.line, source, row, frame.method)

    def has_magic(self, name: str, value: str) -> bool:
        """Whether the source of the author's code at hand starts with `# name: value`."""
        return (name, value) in self.unit.sources.at(self.point.at).magic

    @property
    def is_modern(self) -> bool:
        """Whether the code at hand asks for the results of Ruby 4.0 and Rails 8."""
        return self.has_magic("ruby", "4.0")

    def run(self, node: ast.Node) -> None:
        """Lower a node for its effects and its errors alone."""
        self.discard(self.lower(node, True))

    def rewritten(self, node: _N, rewrite: Callable[[_N], ast.Node]) -> ast.Node:
        """`rewrite(node)`, made once, so that its nodes are the same sites in every round."""
        key, made = (node, rewrite), self.memo(_REWRITES)
        if key not in made:
            made[key] = rewrite(node)
        return made[key]

    def _check_budget(self) -> None:
        self.catalog.poll()
        size = len(self.unit.sources.body.text)
        most = limits.GENERAL_NODES if self.general else limits.INLINED_NODES
        if self.steps > most + size or self.inlined_calls > limits.INLINED_CALLS + size // 10:
            raise self.refuse(
                "the body is too large once its methods are inlined",
                sqlstate=diagnostics.LIMIT_EXCEEDED,
                hint="Move a method that is called from many places into a function of its own.",
            )

    @property
    def here(self) -> tuple[int, ast.Node]:
        """The node being lowered, and which inlined copy of it this is."""
        return self.point.path, self.point.node

    def site(self) -> Hashable:
        """A key for this point of the walk, the same in every round."""
        key = (self.point.path, self.point.node)
        count = self._seen[key] = self._seen.get(key, 0) + 1
        return (key, count)

    def enter(self, site: Hashable) -> int:
        """Give the nodes that follow sites of their own. Returns what `leave` takes."""
        outer, sites = self.point.path, self.facts.sites
        self.point.path = sites.setdefault(site, len(sites) + 1)
        return outer

    def leave(self, path: int) -> None:
        self.point.path = path

    def arm(self, make: Callable[[], Value | None], env: Env | None) -> Arm:
        """Lower a branch that starts from `env`, which it takes over.

        A refusal is kept for the end of the round, as better types may yet lift it.
        """
        if env is None:
            return Arm([], NIL, None)
        outer = self.point
        body: list[ir.Stmt] = []
        self.point = Point(body, env, *_SURROUNDINGS(outer))
        try:
            value = make()
            return Arm(body, value or NIL, self.point.env)
        except Unreachable:
            return Arm(body, NIL, None)
        except Diagnostic as error:
            if error.sqlstate.startswith("54"):
                raise
            body.append(self._put_off(error))
            return Arm(body, NIL, None)
        finally:
            self.point = outer

    def _put_off(self, error: Diagnostic) -> ir.Raise:
        """The statement that stands for refused code. It is kept if the body rescues what Ruby
        would raise there, or if the code may never run."""
        point = self.point
        error.position = point.at if error.position is None else error.position
        if error.raises and any(errors.is_a(error.raises[0], name) for name in point.rescuing):
            if error.raises[0] in ("NameError", "NoMethodError") and point.doubts is None:
                hint = error.hint or "The call raises, and the body rescues that."
                self.warn(error.message, error.position, hint)
        elif error.raises and point.doubts is None and self._is_narrowed():
            pass
        elif point.doubts is not None:
            point.doubts.append(error)
            if error.sqlstate == diagnostics.UNSUPPORTED:
                hint = error.hint or "The call raises if it gets here."
                self.warn(f"{error.message}, so this raises for some values", error.position, hint)
        else:
            self.error = self.error or error
            self.errors.append(error)
        return self.raising(*(error.raises or ("NotImplementedError", error.message)))

    def _is_narrowed(self) -> bool:
        """Whether only some classes of a local get here, and so perhaps no value does."""
        return any(state.excluded for state in self.point.env.values())

    def sealed(self, code: Callable[[], object]) -> None:
        """Lower code that plpgsql cannot leave and enter again, as the body of a query's loop."""
        if self.general:
            self.general.sealed(self, code)
        else:
            code()

    def resume(self, env: Env | None) -> None:
        """Go on from where branches met."""
        if env is None:
            raise Unreachable
        self.point.env = env

    def set_state(self, variable: Variable, state: State) -> None:
        self.point.env[variable] = state
        for seen in self.point.watchers:
            seen[variable] = flow.merge_states(variable, seen.get(variable), state)

    # What is kept

    def memo(self, key: Memo[_K, _T]) -> dict[_K, _T]:
        return self.unit.memos[key]

    def notes(self, key: Note[_K, _T]) -> dict[_K, _T]:
        return self._notes[key]

    def derived(self, survey: Callable[[ast.Program], _T]) -> _T:
        """`survey(program)`, worked out once."""
        made: dict[object, _T] = self.memo(_SURVEYS)
        if survey not in made:
            made[survey] = survey(self.unit.program)
        return made[survey]

    def variable_named(self, name: str) -> Variable | None:
        """The local or the constant that a name means here."""
        if found := self.frame.scope.find(name):
            return found
        return (
            self.general.constant_named(self, name)
            if self.general
            else self.unit.constants.get(name)
        )

    def defines(self, name: str) -> bool:
        """Whether the program has a method that a bare name would call here."""
        return self.general.defines(self, name) if self.general else name in self.methods

    def mentions(self, *names: str) -> bool:
        """Whether the body names one of these methods, locals or constants anywhere."""
        return not self.derived(mentions.names).isdisjoint(names)

    # Diagnostics

    def refuse(
        self,
        message: str,
        node: ast.Node | int | None = None,
        *,
        sqlstate: str = diagnostics.UNSUPPORTED,
        hint: str | None = None,
        detail: str | None = None,
        raises: tuple[str, str] | None = None,
    ) -> Diagnostic:
        """A refusal to raise. Inside the library it points at the author's call.

        `raises` is the class and message of Ruby's own error, which the general model may raise.
        """
        at = self.point.at
        if node is not None and not self.point.frame.scope.library:
            at = node if isinstance(node, int) else node.start
        sources, trail = self.unit.sources, [each for each in self.point.trail if each[1] >= 0]
        in_body = (each for _, each in trail[::-1] if sources.at(each) is sources.body)
        via = next(in_body, None)
        if at < 0 and trail:  # In one of the library's classes.
            at = trail.pop()[1]
        calls = [f"{name}, called on {sources.describe(at)}" for name, at in trail[:-4:-1]]
        if calls:
            detail = f"{f'{detail} ' if detail else ''}This is in {' from '.join(calls)}."
        refusal = Diagnostic(message, at, sqlstate=sqlstate, hint=hint, detail=detail)
        refusal.via = via
        refusal.raises = raises if self.general else None
        return refusal

    def warn(self, message: str, node: ast.Node | int | None, hint: str) -> None:
        warning = self.refuse(message, node, sqlstate=diagnostics.WARNING, hint=hint)
        self.warnings[warning.position, message] = warning

    # Statements

    def emit(self, statement: ir.Stmt) -> None:
        self.point.body.append(statement)

    def stop(self, statement: ir.Raise | ir.Return | ir.Exit | ir.Loop) -> NoReturn:
        """Emit a statement that control never gets past. A loop has no test."""
        self.emit(statement)
        raise Unreachable

    def impossible(self) -> NoReturn:
        """The types say that no value gets here. Should one all the same, the call raises."""
        self.fail("PG::InternalError", "plruby reached code that it took for unreachable")

    def temp(self, type: str, name: str = "tmp") -> ir.Expr:
        """A new slot to assign. It keeps its last value when a loop comes round."""
        self.made.append(slot := new_slot(name, type, "temp"))
        return slot

    def temps(self, type: types.Type, name: str = "tmp") -> Value:
        return Value(type, tuple(self.temp(slot, name) for slot in type.slots))

    def assign(self, target: ir.Expr, value: ir.Expr) -> None:
        if isinstance(target, ir.Read):
            target = target.operand
        if target == value and not isinstance(target, ir.Index):
            return
        if isinstance(target, ir.Field) and _holds_untyped(target):
            target, value = target.base, ir.Form("ROW", (build.classed(value),))
        root = target
        while isinstance(root, (ir.Field, ir.Index)):
            root = root.base
        assert isinstance(root, ir.Ref), f"cannot assign to {target}"
        self.written.append(root.var)
        if root is target and isinstance(value, ir.Cast) and value.type == root.var.type:
            value = value.operand if value.type in (ir.INTEGER, ir.BIGINT) else value
        self.point.body.append(ir.Assign(self.point.line, target, value))

    def assign_all(self, targets: Sequence[ir.Expr], values: Sequence[ir.Expr]) -> None:
        """Assign several slots as if at once."""
        values = list(values)
        assigned: set[ir.Var] = set()
        for n, target in enumerate(targets if len(targets) > 1 else ()):
            late = self.point.protected and not build.is_cheap(values[n])
            if late or not assigned.isdisjoint(build.variables_in(values[n])):
                values = self._stage(targets, values)
                break
            if target != values[n]:
                assigned.update(build.variables_in(target))
        for target, value in zip(targets, values, strict=True):
            self.assign(target, value)

    def _stage(self, targets: Sequence[ir.Expr], values: list[ir.Expr]) -> list[ir.Expr]:
        return list(map(self._staged, targets, values))

    def _staged(self, target: ir.Expr, value: ir.Expr) -> ir.Expr:
        """What grows or shortens an array stays an expression on it, to be done in place."""
        type = _type_of_target(target)
        match value:
            case ir.Call(_, "array_append" | "array_cat" | "ary_slice", (own, *rest)) if (
                own == target and isinstance(own, ir.Ref) and type.endswith("[]")
            ):
                kind = {"array_append": type[:-2], "array_cat": type}.get(value.name, ir.BIGINT)
                return replace(value, args=(own, *(self.freeze(each, kind) for each in rest)))
            case ir.Slice() if {*build.variables_in(value)} == {*build.variables_in(target)}:
                return value if isinstance(target, ir.Ref) else self.freeze(value, type)
        return value if value == target else self.freeze(value, type)

    def freeze(self, expr: ir.Expr, type: str, name: str = "tmp") -> ir.Expr:
        """Evaluate now, into something that later assignments do not change."""
        if isinstance(expr, ir.Lit) or (isinstance(expr, ir.Ref) and expr.var.kind == "counter"):
            return expr
        slot = self.temp(type, name)
        self.assign(slot, expr)
        return slot

    def cheap(self, expr: ir.Expr, type: str, name: str = "tmp") -> ir.Expr:
        """Evaluate now, unless the expression may be repeated or skipped as it is."""
        if isinstance(expr, ir.Guard) and build.is_cheap(expr.operand):
            message = expr.message
            if expr.error == "NoMethodError":
                message = errors.no_method_on_nil(message)
            self.fail_if(ir.Unary("IS NULL", expr.operand), expr.error, message)
            return expr.operand
        return expr if build.is_cheap(expr) else self.freeze(expr, type, name)

    def settle(self, value: Value) -> Value:
        """Evaluate a value now, so that its slots may be used any number of times."""
        if all(map(build.is_cheap, value.slots)):
            return value
        return self._respell(value, self.cheap)

    def snapshot(self, value: Value) -> Value:
        """A settled copy that later assignments do not change."""
        copy = self._respell(value, self.freeze)
        copy.variable = None
        return copy

    def _respell(self, value: Value, spell: Callable[[ir.Expr, str], ir.Expr]) -> Value:
        if value.parts is None:
            return value.but(slots=tuple(map(spell, value.slots, value.type.slots)))
        parts = tuple(self._respell(part, spell) for part in value.parts)
        copy = value.but(slots=(*(s for part in parts for s in part.slots), value.slots[-1]))
        copy.parts = parts
        return copy

    def discard(self, value: Value) -> None:
        """Evaluate a value that nothing uses, since it may raise."""
        self.settle(value)

    def raising(self, error: str, message: str | ir.Expr) -> ir.Raise:
        text = build.text(message) if isinstance(message, str) else message
        code = build.text(errors.code_of(error))
        return ir.Raise(self.point.line, "EXCEPTION", (("MESSAGE", text), ("ERRCODE", code)))

    def fail(self, error: str, message: str | ir.Expr) -> NoReturn:
        """Raise a Ruby error at run time."""
        self.stop(self.raising(error, message))

    def fail_if(self, test: ir.Expr, error: str, message: str | ir.Expr) -> None:
        if not isinstance(test, ir.Lit):
            self.emit(ir.If(self.point.line, test, (self.raising(error, message),)))
        elif test.value:
            self.fail(error, message)

    def statements(self, make: Callable[[], object]) -> ir.Body:
        """Collect plain statements, which assign no Ruby variable, for an IF or a loop."""
        outer, self.point.body = self.point.body, []
        try:
            with suppress(Unreachable):
                make()
            return tuple(self.point.body)
        finally:
            self.point.body = outer

    def probe(self, make: Callable[[], _T]) -> _T:
        """What `make` finds out. Its statements are dropped, unless they leave."""
        body, mark = self.point.body, len(self.point.body)
        found = make()
        del body[mark:]
        return found

    # Lifetimes

    def hidden(self, name: str) -> Variable:
        """A variable of the compiler's, alive until the end of the current Ruby statement."""
        site = self.site()
        variable = self.facts.hidden.get(site)
        if variable is None:
            variable = self.facts.hidden[site] = Variable(name, hidden=True)
        self.revive((variable,))
        return variable

    def revive(self, variables: Iterable[Variable]) -> None:
        for variable in variables:
            variable.alive = True
            self.live.append(variable)
            self.point.env.pop(variable, None)

    def bury(self, mark: int) -> None:
        """End the life of every variable since `len(c.live)` was `mark`."""
        dead = self.live[mark:]
        del self.live[mark:]
        for variable in dead:
            variable.alive = False
            self.unlink(variable)
            self.point.env.pop(variable, None)

    def unlink(self, variable: Variable) -> None:
        """Forget that others share objects with a variable."""
        state = self.point.env.get(variable)
        for other in {share[1] for share in state.shares} if state and state.shares else ():
            theirs = self.point.env.get(other) if other else None
            if other and theirs:
                kept = frozenset(share for share in theirs.shares if share[1] is not variable)
                self.point.env[other] = theirs._replace(shares=kept)


class _Holder(ir.Var):
    """A one-field record, the only variable that takes a value of any SQL type."""

    __slots__ = ()


class Lasting(ir.Var):
    """A variable that belongs to no method, so that a recursive call does not restore it."""

    __slots__ = ()


def lasting(name: str, type: str) -> ir.Ref:
    return ir.Ref(Lasting(name, type))


def new_slot(name: str, type: str, kind: Literal["local", "temp"]) -> ir.Expr:
    if type == types.UNTYPED_SQL:
        return ir.Field(ir.Ref(_Holder(name, ir.RECORD, kind)), "f1")
    return ir.Ref(ir.Var(name, type, kind))


def _holds_untyped(target: ir.Field) -> bool:
    return isinstance(target.base, ir.Ref) and isinstance(target.base.var, _Holder)


def _type_of_target(target: ir.Expr) -> str:
    if isinstance(target, ir.Index):
        return _type_of_target(target.base).removesuffix("[]")
    if isinstance(target, ir.Read):
        return target.type
    return target.var.type if isinstance(target, ir.Ref) else types.UNTYPED_SQL
