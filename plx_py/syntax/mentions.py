"""What a whole body mentions, for decisions that are made before the walk gets there."""

from __future__ import annotations

import re

from plx_py.syntax import ast
from plx_py.syntax.checks import unwrap
from plx_py.syntax.rewrites import map_results

RUBYS_GLOBALS = ("$stdout", "$stderr", "$stdin", "$PROGRAM_NAME", "$LOAD_PATH")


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
