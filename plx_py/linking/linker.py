"""Putting what a body requires into its syntax tree."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, Protocol

from plx_py import limits, sources
from plx_py.diagnostics import LIMIT_EXCEEDED, Diagnostic
from plx_py.linking import standard
from plx_py.sources import Source, Sources
from plx_py.syntax import ast
from plx_py.syntax.parser import parse_part

_DEFINING = (ast.Class, ast.Assign)


class Library(NamedTuple):
    """A function that is a library, or else a file with this real `path`.

    `bindings` has the library that each name in its `require`s meant when it was created.
    """

    name: str
    text: str
    path: str = ""
    bindings: Mapping[str, str] = {}


class Finder(Protocol):
    def __call__(self, name: str, within: Library | None, *, relative: bool) -> Library | None:
        """What a name means in a library, or with None in the body. It may raise a Diagnostic."""


class Linked(NamedTuple):
    """`calls` has the result of the `require` at each position, and `names` what each one found."""

    program: ast.Program
    calls: dict[int, bool]
    names: list[tuple[str, Library]]


class Parsed:
    """Syntax trees, which may serve many compilations."""

    def __init__(self) -> None:
        self._sources: dict[tuple[str, str], Source] = {}
        self._programs: dict[Source, ast.Program] = {}

    def source(self, library: Library) -> Source:
        key = (library.name, library.text)
        if key not in self._sources:
            self._sources[key] = sources.authored(*key, len(self._sources) + 1)
        return self._sources[key]

    def program(self, source: Source, poll: Callable[[], None] | None = None) -> ast.Program:
        if source not in self._programs:
            self._programs[source] = parse_part(source, poll=poll)
            source.magic = self._programs[source].magic
        return self._programs[source]


class Linker:
    """For one compilation."""

    def __init__(
        self, known: Sources, find: Finder, parsed: Parsed, poll: Callable[[], None]
    ) -> None:
        self._known, self._find, self._parsed, self._poll = known, find, parsed, poll
        self._loaded: dict[str, Source] = {}
        self._calls: dict[int, bool] = {}
        self._names: list[tuple[str, Library]] = []
        self._paths: dict[Source, str] = {}
        self._lenient = False
        self._itself: Library | None = None

    def link(
        self, program: ast.Program, itself: Library | None = None, *, lenient: bool = False
    ) -> Linked:
        """`itself` is the library that the body is, if it is one. A `lenient` one may require
        what does not exist yet."""
        self._lenient = lenient
        if itself:
            self._loaded[itself.name], self._itself = self._known.body, itself
        linked = self._with_libraries(program, itself)
        body = _with_standard(linked, ast.descendants(linked if self._calls else program))
        if not self._calls:
            return Linked(program if body is linked else replace(program, body=body), {}, [])
        if self._paths:
            # Not from the working directory, so that the code is the same wherever it is compiled.
            root = os.path.commonpath([os.path.dirname(p) for p in self._paths.values()])  # noqa: PTH120
            self._known.titles = {s: os.path.relpath(p, root) for s, p in self._paths.items()}
        return Linked(replace(program, body=body), self._calls, self._names)

    def _with_libraries(self, program: ast.Program, within: Library | None) -> ast.Node:
        """A `require` inside a statement loads before that statement."""
        body, statements = program.body, list[ast.Node]()
        if not any(map(_required_name, program.everything)):
            return body
        for statement in body.statements if isinstance(body, ast.Seq) else (body,):
            for node in sorted(ast.descendants(statement), key=lambda node: node.start):
                if isinstance(node, ast.Call) and (name := _required_name(node)):
                    statements += self._load(node, name, within, certain=node is statement)
            statements.append(statement)
        return ast.Seq(body.start, body.end, tuple(statements))

    def _load(
        self, call: ast.Call, name: str, within: Library | None, *, certain: bool
    ) -> Iterator[ast.Node]:
        relative = call.name == "require_relative"
        if not relative and standard.is_standard(name):
            return
        try:
            library = self._find(
                name, None if within is self._itself else within, relative=relative
            )
            if library is None and within and not within.path and certain and not self._lenient:
                hint = "Create that library first."
                raise Diagnostic(f'cannot load "{name}"', hint=hint)
            if library:
                yield from self._first_time(call, name, library)
            elif within and within.path and not relative:
                self._calls[call.at] = True  # A gem. What uses it is refused, if it is reached.
        except Diagnostic as refusal:
            refusal.position = call.start if refusal.position is None else refusal.position
            refusal.via = call.start
            if certain or within is None:
                raise

    def _first_time(self, call: ast.Call, name: str, library: Library) -> Iterator[ast.Node]:
        key = library.path or library.name
        self._names.append((name, library))
        self._calls[call.at] = key not in self._loaded
        if key in self._loaded:
            return
        if len(self._loaded) >= limits.LIBRARIES:
            message = f"more than {limits.LIBRARIES} libraries and files are required"
            raise Diagnostic(message, sqlstate=LIMIT_EXCEEDED, hint="Require fewer of them.")
        source = self._loaded[key] = self._parsed.source(library)
        self._known.add(source)
        if library.path:
            self._paths[source] = library.path
        program = self._parsed.program(source, self._poll)
        body = self._with_libraries(program, library)
        block = ast.Block(program.start, program.end, (), body, program.locals)
        yield ast.Required(call.start, call.end, block)


def _with_standard(body: ast.Node, nodes: list[ast.Node]) -> ast.Node:
    """Rails has these loaded, so its users name them without a `require`."""
    named = {node.name.partition("::")[0] for node in nodes if isinstance(node, ast.Const)}
    missing = [name for name in standard.IMPLIED if standard.DECLARED[name] in named]
    if missing:
        own = (
            n.name if isinstance(n, ast.Class) else n.target
            for n in nodes
            if isinstance(n, _DEFINING)
        )
        taken = {name.name for name in own if isinstance(name, ast.Const)}
        required = set(map(_required_name, nodes))
        missing = [n for n in missing if standard.DECLARED[n] not in taken and n not in required]
    at = body.start
    texts = (ast.Str(at, at, (ast.Text(at, at, name),)) for name in missing)
    calls = [ast.Call(at, at, None, "require", (text,), at) for text in texts]
    rest = body.statements if isinstance(body, ast.Seq) else (body,)
    return ast.Seq(body.start, body.end, (*calls, *rest)) if calls else body


def _required_name(node: ast.Node) -> str | None:
    match node:
        case ast.Call(receiver=None, name="require" | "require_relative", args=(name,)):
            key = ast.written_key(name)
            return key[1] if key and key[0] == "String" else None
    return None
