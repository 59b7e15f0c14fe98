"""Leaving out of the libraries what the body does not reach.

It goes by names alone. A method is reached if reached code has its name, and its class is reached.
One that is not stays as a shell, so that `respond_to?` and `alias` find it. A statement is reached
if it defines such a constant, or if it could change something that is reached.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from plx_py.ir import errors
from plx_py.syntax import ast
from plx_py.types.kinds import CLASSES

_HOOKS = frozenset(("inherited", "included", "extended", "prepended"))
_CALLED_BY_RUBY = _HOOKS.union(
    """initialize initialize_copy initialize_dup initialize_clone new to_s to_str inspect to_a
    to_ary to_h to_hash to_proc to_json as_json to_i to_f each call coerce succ hash eql? nil?
    empty? blank? size message exception deconstruct deconstruct_keys dig dup method_missing
    tsort_each_node tsort_each_child each_pair to_param""".split()
)
_BY_NAME = frozenset(("send", "public_send", "__send__", "method", "const_get", "const_defined?"))
_DECLARING = frozenset(
    """attr attr_reader attr_writer attr_accessor private public protected module_function
    private_constant private_class_method alias_method undef_method def_delegator def_delegators
    delegate""".split()
)
_MIXING = frozenset(("include", "extend", "prepend", "using"))
_CHANGING = frozenset("<< []= push append unshift store add concat update delete clear".split())
_CORE = frozenset(("Object", "Kernel", "Math", "Proc", "Struct")).union(
    errors.CLASSES, *CLASSES.values()
)


def reached(program: ast.Program) -> ast.Program:
    """The program, with only those parts of each `Required` that the rest reaches."""
    return replace(program, body=_Reach(program).pruned(program.body, required=False))


def _statements(body: ast.Node) -> tuple[ast.Node, ...]:
    return body.statements if isinstance(body, ast.Seq) else (body,)


def _last(node: ast.Node | None) -> str:
    return node.name.rpartition("::")[2] if isinstance(node, ast.Const) else ""


def _root(node: ast.Node | None) -> ast.Node | None:
    while isinstance(node, ast.Call) and node.receiver:
        node = node.receiver
    return node


def _definition(node: ast.Node) -> ast.Def | None:
    """Of `def`, and of `private def`."""
    if isinstance(node, ast.Call) and node.name in _DECLARING and len(node.args) == 1:
        node = node.args[0]
    return node if isinstance(node, ast.Def) else None


def _constant(node: ast.Node) -> str:
    """The one that a statement assigns."""
    node = node.subject if isinstance(node, ast.Annotation) else node
    return _last(node.target) if isinstance(node, (ast.Assign, ast.OpAssign)) else ""


def _runs_as_script(node: ast.Node) -> bool:
    """`if __FILE__ == $0`."""
    test = node.test if isinstance(node, ast.If) and node.otherwise is None else None
    names = {each.name for each in ast.descendants(test) if isinstance(each, ast.Global)}
    return getattr(test, "name", "") == "==" and not names.isdisjoint(("$0", "$PROGRAM_NAME"))


class _Reach:
    """`names` has the methods, constants and variables that reached code mentions."""

    def __init__(self, program: ast.Program) -> None:
        self.names: set[str] = set()
        self.kept: set[ast.Node] = set()
        self.any_method = self.any_constant = self.has_state = False
        every = program.everything
        self.own = {_last(n.name) for n in every if isinstance(n, ast.Class)} - _CORE
        self.own |= {_constant(node) for node in every}
        self.own |= {n.name for n in every if isinstance(n, ast.Global) and n.name[0] == "$"}
        self.own -= {"", "$stdout", "$stderr", "$0", "$LOAD_PATH", "$:"}
        self.methods = {node.name for node in every if isinstance(node, ast.Def)}
        libraries = [node for node in _statements(program.body) if isinstance(node, ast.Required)]
        for node in set(_statements(program.body)).difference(libraries):
            self._keep(node)
        count = -1
        while count != len(self.kept):
            count = len(self.kept)
            for library in libraries:
                self._visit(library, inside=False)

    def _keep(self, node: ast.Node, *parts: ast.Node | None, static: bool = True) -> None:
        """With all that it contains, or only these parts. In `static` code, `self` is a class."""
        if node in self.kept:
            return
        self.kept.add(node)
        for each in (inner for part in parts or (node,) for inner in ast.descendants(part)):
            if isinstance(each, ast.Const):
                self.names.update(each.name.split("::"))
            elif isinstance(each, ast.Text):
                self.names.add(each.value)
            elif isinstance(each, (ast.Call, ast.Global, ast.Local, ast.ConstOf)):
                self.names.update((each.name, f"{each.name}="))
            self._note_effects(each, static=static)

    def _note_effects(self, node: ast.Node, *, static: bool) -> None:
        if isinstance(node, ast.Global) and node.name[0] in "@$" and node.name[1:2].isalpha():
            self.has_state |= static or node.name[0] == "$"
        elif isinstance(node, ast.Global):
            self.has_state |= node.name.startswith("@@")
        elif isinstance(node, (ast.Assign, ast.OpAssign)) and isinstance(node.target, ast.Call):
            self.has_state |= isinstance(_root(node.target), ast.Const)
        elif isinstance(node, ast.Call):
            changes = node.name in _CHANGING or node.name.endswith("!")
            self.has_state |= changes and _last(node.receiver) in self.own
            if node.name in _BY_NAME and node.args and not ast.written_key(node.args[0]):
                self.any_constant |= node.name.startswith("const")
                self.any_method |= not node.name.startswith("const")
            self.any_constant |= node.name == "constants"
        elif isinstance(node, ast.Sym):
            self.any_method |= ast.written_key(node) is None

    def _is_named(self, constant: str) -> bool:
        return constant in self.names or self.any_constant

    def _touches(self, node: ast.Node | None) -> bool:
        """Whether it mentions a reached constant or global, or calls a method of the program's."""
        for each in ast.descendants(node):
            name = _last(each) or (each.name if isinstance(each, ast.Global) else "")
            if name in self.own and self._is_named(name):
                return True
            if isinstance(each, ast.Call) and each.receiver is None and each.name in self.methods:
                return True
        return False

    def _visit(self, node: ast.Node, *, inside: bool, static: bool = False) -> None:
        """A statement of a file, or `inside` a class that is reached."""
        if isinstance(node, ast.Required):
            for each in _statements(node.block.body):
                self._visit(each, inside=False)
        elif isinstance(node, ast.Class):
            self._visit_class(node, inside=inside)
        elif method := _definition(node):
            name = method.name
            implied = inside and (name in _CALLED_BY_RUBY or not name[0].isidentifier())
            if name in self.names or implied or self.any_method:
                self._keep(method, static=static or method.owner is not None or not inside)
        elif self._is_needed(node, inside=inside):
            self._keep(node)

    def _is_needed(self, node: ast.Node, *, inside: bool) -> bool:
        if constant := _constant(node):
            subclass = getattr(getattr(node, "value", None), "receiver", None)
            derives = _last(subclass) == "Class"
            return self._is_named(constant) or ((self.has_state or derives) and self._touches(node))
        if inside or (isinstance(node, ast.Call) and node.name == "require"):
            return True
        if isinstance(node, ast.Assign) and not isinstance(node.target, ast.Call):
            assigned = (getattr(each, "name", "") for each in ast.descendants(node.target))
            if not self.names.isdisjoint(assigned):
                return True
        root = _root(node.target if isinstance(node, (ast.Assign, ast.OpAssign)) else node)
        if isinstance(root, ast.Local) and root.name in self.names:
            return True
        if isinstance(node, ast.Call) and node.name in (*_MIXING, "alias_method"):
            return _last(root) in _CORE or root is node
        foreign = isinstance(root, ast.Const) and root.name.partition("::")[0] not in self.own
        prints = isinstance(node, ast.Call) and node.name in ("puts", "p", "pp", "print")
        return not (foreign or prints or _runs_as_script(node)) and self._touches(node)

    def _visit_class(self, node: ast.Class, *, inside: bool) -> None:
        if node not in self.kept and not self._is_class_needed(node, inside=inside):
            return
        self._keep(node, node.name, node.parent)
        for each in _statements(node.block.body):
            self._visit(each, inside=True, static=node.kind != "class")

    def _is_class_needed(self, node: ast.Class, *, inside: bool) -> bool:
        name = _last(node.name)
        if node.kind == "singleton":
            return inside or self._is_named(name)
        statements = _statements(node.block.body)
        if self._is_named(name) and name not in _CORE:
            return True
        if name in _CORE:
            return any(
                each.name in self.names for each in map(_definition, statements) if each
            ) or any(_definition(each) is None for each in statements)
        calls = [s for s in statements if isinstance(s, ast.Call) and s.name not in _DECLARING]
        mixins = (arg for call in calls if call.name in _MIXING for arg in call.args)
        watched = not _HOOKS.isdisjoint(self.methods)
        if any(
            _last(each) in self.own and _last(each) in self.names for each in (node.parent, *mixins)
        ):
            # It may make itself known to what it inherits from.
            acts = any(call.name not in _MIXING and call.name in self.methods for call in calls)
            if watched or acts:
                return True
        nested = (
            self._is_class_needed(s, inside=False) for s in statements if isinstance(s, ast.Class)
        )
        registers = (_last(_root(call)) in self.own & self.names for call in calls)
        return any(nested) or any(registers)

    def pruned(self, body: ast.Node, *, required: bool = True, inside: bool = False) -> ast.Node:
        prune = partial(self._pruned_statement, required=required, inside=inside)
        return ast.Seq(body.start, body.end, tuple(filter(None, map(prune, _statements(body)))))

    def _pruned_statement(self, node: ast.Node, *, required: bool, inside: bool) -> ast.Node | None:
        if isinstance(node, ast.Required) or (required and isinstance(node, ast.Class)):
            is_class = isinstance(node, ast.Class)
            if is_class and node not in self.kept:
                return None
            body = self.pruned(node.block.body, inside=is_class)
            return replace(node, block=replace(node.block, body=body))
        method = _definition(node)
        if not required or method is None or method in self.kept:
            return node if method or node in self.kept or not required else None
        if not inside:
            return None
        hint = "Name the method somewhere in the code that calls it, as a Symbol."
        refused = ast.Refused(method.start, method.end, "this method was left out as unused", hint)
        shell = replace(method, block=replace(method.block, body=refused))
        return replace(node, args=(shell,)) if isinstance(node, ast.Call) else shell
