"""What a whole body mentions, for decisions that are made before the walk gets there."""

from __future__ import annotations

import re

from plx_py.syntax import ast
from plx_py.syntax.checks import unwrap
from plx_py.syntax.rewrites import map_results

RUBYS_GLOBALS = ("$stdout", "$stderr", "$stdin", "$PROGRAM_NAME", "$LOAD_PATH", "$FILENAME")


def names(program: ast.Node) -> frozenset[str]:
    """The methods, locals and constants that it names."""
    named = (ast.Call, ast.Local, ast.Const)
    return frozenset(node.name for node in ast.descendants(program) if isinstance(node, named))


def results(body: ast.Node) -> list[ast.Node]:
    """The expressions that can come last."""
    found: list[ast.Node] = []

    def note(result: ast.Node) -> ast.Node:
        found.append(result)
        return result

    map_results(body, note)
    return found


def nil_as_result(program: ast.Program) -> bool:
    """Whether it has a literal nil that is no operand and no item."""
    nodes = ast.descendants(program)
    holders = (ast.Call, ast.Hash, ast.Array)
    used = {child for node in nodes if isinstance(node, holders) for child in ast.children(node)}
    used |= {n.value for n in nodes if isinstance(n, ast.Assign) and isinstance(n.target, ast.Call)}
    nils = (n for n in nodes if isinstance(n, ast.Constant) and n.value is None)
    return any(n.end > n.start and n not in used for n in nils)


def calls(program: ast.Program) -> frozenset[tuple[str, int]]:
    """The name and position of each call that the author wrote. A rewrite makes others."""
    return frozenset((n.name, n.at) for n in ast.descendants(program) if isinstance(n, ast.Call))


def computed_with(program: ast.Program) -> frozenset[str]:
    """The constants that are more than interpolated."""
    nodes = ast.descendants(program)
    shown = {unwrap(part) for node in nodes if isinstance(node, ast.Str) for part in node.parts}
    return frozenset(n.name for n in nodes if isinstance(n, ast.Const) and n not in shown)


def raised(program: ast.Program) -> frozenset[str]:
    """The constants in the first argument of a `raise`."""
    return frozenset(
        inner.name
        for node in ast.descendants(program)
        if isinstance(node, ast.Call) and node.name in ("raise", "fail") and node.args
        for inner in ast.descendants(node.args[0])
        if isinstance(inner, ast.Const)
    )


def objects(program: ast.Program) -> bool:
    """Whether it has a class, a module or an instance variable."""
    return any(
        isinstance(node, ast.Class) or (isinstance(node, ast.Global) and node.name[0] == "@")
        for node in ast.descendants(program)
    )


def texts(program: ast.Program) -> frozenset[str]:
    """Its Symbols and Strings, and the pieces of those that are interpolated."""
    return frozenset(node.value for node in ast.descendants(program) if isinstance(node, ast.Text))


def words(program: ast.Program) -> frozenset[str]:
    """Its `texts`, and the names that a regexp such as `/(SUM|MAX)/` could pick out of a text."""
    regexps = (node for node in ast.descendants(program) if isinstance(node, ast.Regex))
    sources = (part.value for node in regexps for part in node.parts if isinstance(part, ast.Text))
    picked = {word for source in sources for word in re.findall(r"[A-Za-z_]{3,}", source)}
    return frozenset(each for text in texts(program) | picked for each in (text, text.lower()))


def taken_in_any_order(program: ast.Program) -> frozenset[ast.Node | None]:
    """The expressions whose value is at once sorted, counted or searched."""
    calls = (node for node in ast.descendants(program) if isinstance(node, ast.Call))
    return frozenset(n.receiver for n in calls if n.name in ("sort", "include?", "size", "length"))


def taken_in_order(program: ast.Program) -> frozenset[int]:
    """The positions of the calls whose value is at once listed, walked or printed."""
    calls = (node for node in ast.descendants(program) if isinstance(node, ast.Call))
    listing = ("keys", "values", "to_a", "first", "inspect", "to_s", "to_json")
    ordered = (n.receiver for n in calls if n.name in listing or n.block)
    return frozenset(node.at for node in ordered if isinstance(node, ast.Call))


def tested(program: ast.Program) -> frozenset[str]:
    """The variables with a sigil that `defined?` asks for."""
    asked = (unwrap(n.value) for n in ast.descendants(program) if isinstance(n, ast.Defined))
    return frozenset(node.name for node in asked if isinstance(node, ast.Global))


def current_error(program: ast.Program) -> bool:
    """Whether a method may need the error that its caller is rescuing."""
    nodes = ast.descendants(program)
    clauses = (node for node in nodes if isinstance(node, ast.Rescue))
    inside = {inner for clause in clauses for inner in ast.descendants(clause)}
    return any(
        (isinstance(node, ast.Call) and node.name == "cause")
        or (node not in inside and isinstance(node, ast.Global) and node.name == "$!")
        or (
            node not in inside
            and isinstance(node, ast.Call)
            and node.name in ("raise", "fail")
            and not node.args
        )
        for node in nodes
    )


def _targets(program: ast.Node) -> list[ast.Node]:
    found = [
        n.target for n in ast.descendants(program) if isinstance(n, (ast.Assign, ast.OpAssign))
    ]
    for target in found:
        if isinstance(target, (ast.Targets, ast.Splat)):
            found += ast.children(target)
    return found


def assigned_globals(program: ast.Node) -> frozenset[str]:
    """The variables with a sigil that it assigns."""
    return frozenset(node.name for node in _targets(program) if isinstance(node, ast.Global))


def defined_constants(program: ast.Program) -> frozenset[str]:
    classes = (node.name for node in ast.descendants(program) if isinstance(node, ast.Class))
    every = (node for node in (*_targets(program), *classes) if isinstance(node, ast.Const))
    return frozenset(node.name.rpartition("::")[2] for node in every)


def defined_methods(program: ast.Program) -> frozenset[str]:
    return frozenset(node.name for node in ast.descendants(program) if isinstance(node, ast.Def))


def patterns(program: ast.Program) -> frozenset[str]:
    """For each interpolated literal that could spell a method's name, a regular expression."""
    literals = (node for node in ast.descendants(program) if isinstance(node, (ast.Str, ast.Sym)))
    return frozenset(
        "".join(
            re.escape(part.value) if isinstance(part, ast.Text) else r"\w+" for part in node.parts
        )
        for node in literals
        if len(node.parts) > 1
    )


def instance_variables(program: ast.Program) -> frozenset[str]:
    """Those that it names, and those that its Symbols could be the attributes for."""
    nodes = ast.descendants(program)
    names = {node.name for node in nodes if isinstance(node, ast.Global) and node.name[0] == "@"}
    symbols = (ast.written_key(node) for node in nodes if isinstance(node, ast.Sym))
    names.update(f"@{key[1].lstrip('@')}" for key in symbols if key)
    return frozenset(name for name in names if name[1:].isidentifier())


def last_match(program: ast.Program) -> bool:
    """Whether it reads `$~` or one of its like."""
    return any(
        (isinstance(node, ast.Global) and re.match(r"\$[~&`'+1-9]", node.name))
        or (isinstance(node, ast.Call) and node.name == "last_match")
        for node in ast.descendants(program)
    )


def frozen_twice(program: ast.Program) -> bool:
    """Whether it freezes two String literals of one text, which Ruby makes one object."""
    calls = (n for n in ast.descendants(program) if isinstance(n, ast.Call) and n.name == "freeze")
    keys = [key for call in calls if call.receiver and (key := ast.written_key(call.receiver))]
    return len(set(keys)) < len(keys)


def changes_receiver(call: ast.Call | None, names: tuple[str, ...]) -> bool:
    """Whether a call's block calls one of these methods on the local that is its receiver."""
    if call is None or not isinstance(call.receiver, ast.Local):
        return False
    return any(
        isinstance(node, ast.Call)
        and isinstance(node.receiver, ast.Local)
        and node.receiver.name == call.receiver.name
        and (node.name in names or node.name[1:].endswith("!"))
        for node in ast.descendants(call.block)
    )


def class_methods(program: ast.Program) -> frozenset[str]:
    """The methods that it defines on a class or an object."""
    nodes = ast.descendants(program)
    singletons = (n for n in nodes if isinstance(n, ast.Class) and n.kind == "singleton")
    inside = (inner for node in singletons for inner in ast.descendants(node))
    own = (node for node in nodes if isinstance(node, ast.Def) and node.owner)
    return frozenset(node.name for node in (*inside, *own) if isinstance(node, ast.Def))


def ranges_never_counted(program: ast.Program) -> frozenset[ast.Node]:
    """The Ranges that are only interpolated, stored in a field, or asked what they cover."""
    nodes, passive = ast.descendants(program), set[ast.Node]()
    for node in nodes:
        match node:
            case ast.Str(parts=parts):
                passive.update(map(unwrap, parts))
            case ast.Assign(target=ast.Call(args=()), value=value):
                passive.add(unwrap(value))
            case ast.Call(receiver=ast.Node() as receiver, name="cover?" | "begin" | "end"):
                passive.add(unwrap(receiver))
            case ast.Call(receiver=None, name="perform" | "execute" | "query" | "fetch_one"):
                passive.update(map(unwrap, node.args[1:]))
    stores = [n for n in nodes if isinstance(n, ast.Assign) and isinstance(n.target, ast.Local)]
    passive.update(store.target for store in stores)
    active = {node.name for node in nodes if isinstance(node, ast.Local) and node not in passive}
    return frozenset(passive).union(
        unwrap(store.value)
        for store in stores
        if isinstance(store.target, ast.Local) and store.target.name not in active
    )
