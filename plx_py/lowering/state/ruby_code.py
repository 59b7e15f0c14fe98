"""The library's Ruby. A line of it stands in its table entry, and more in a `.rb` file.

    RUBY = RubyFile(__file__)
    ARRAY.ruby("fetch", "(Integer index)", RUBY("fetch"))

The file has the name of the Python file beside it, and holds only `def`s. One is read and parsed
when a body first needs it. Its parameters name the locals that it is given, and `self` is the
receiver. `RUBY("span", "fill")` runs two of them in one scope, and so does `+`.
"""

from __future__ import annotations

import re
from functools import cache, cached_property

from plx_py import sources
from plx_py.frozen import frozen
from plx_py.syntax import ast
from plx_py.syntax.parser import parse, parse_part

_DEF = r"(?ms)^def (\w+[?!]?).*?^end$"


class RubyFile:
    def __init__(self, beside: str) -> None:
        self.path = f"{beside.removesuffix('.py')}.rb"

    def __call__(self, *names: str, **constants: bool | int | str) -> Code:
        """`constants` are further locals, whose branches CREATE decides."""
        return Code(tuple((self, name) for name in names), tuple(constants.items()))

    @cached_property
    def source(self) -> sources.Source:
        with open(self.path, encoding="utf-8") as file:  # noqa: PTH123 (pathlib is slow to import)
            return sources.built_in(self.path, file.read())

    @cached_property
    def spans(self) -> dict[str, tuple[int, int]]:
        """Where each `def` stands."""
        return {match[1]: match.span() for match in re.finditer(_DEF, self.source.text)}

    def definition(self, name: str) -> ast.Block:
        body = parse_part(self.source, (), *self.spans[name]).body
        assert isinstance(body, ast.Seq) and isinstance(body.statements[0], ast.Def)
        return body.statements[0].block


@frozen
class Code:
    defs: tuple[tuple[RubyFile, str], ...]
    constants: tuple[tuple[str, bool | int | str], ...]

    def __add__(self, other: Code) -> Code:
        return Code(self.defs + other.defs, self.constants + other.constants)


@cache
def block_for(code: Code | str, given: tuple[str, ...]) -> ast.Block:
    """The code as a block that has these locals, and its own."""
    known = dict.fromkeys(given)
    if isinstance(code, str):
        program = parse(code, [name for name in given if name != "self"])
        return ast.Block(0, 0, (), program.body, tuple(known | dict.fromkeys(program.locals)))
    statements: list[ast.Node] = []
    for file, name in code.defs:
        block = file.definition(name)
        missing = [param.name for param in block.params if param.name not in known]
        assert not missing and isinstance(block.body, ast.Seq), f"{name} is not given {missing}"
        statements += block.body.statements
        known |= dict.fromkeys(block.locals)
    start, end = statements[0].start, statements[-1].end
    return ast.Block(start, end, (), ast.Seq(start, end, tuple(statements)), tuple(known))
