"""The shape of the compiler's source. import-linter checks its layers."""

import ast as python
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from plx_py import library, sources
from plx_py.diagnostics import Diagnostic
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.syntax import ast
from plx_py.syntax.parser import parse_part
from plx_py.types import Kind

ROOT = Path(library.__file__).parents[1]
RUBY_FILES = sorted(path for path in ROOT.rglob("*.rb") if path.parent.name != "standard")
FORMS = """
import importlib, sys
from plx_py import library
from plx_py.lowering.state.tables import TABLES
for module in library.modules()[:: int(sys.argv[1])]:
    importlib.import_module(module)
for name, table in sorted(TABLES.items()):
    print(name, table.ancestors, sorted(table.refusals.items()))
    print(sorted((n, [e.signature for e in forms]) for n, forms in table.entries.items()))
"""


def test_no_folder_has_more_than_twenty_files():
    counts = Counter(path.parent for path in (*ROOT.rglob("*.py"), *RUBY_FILES))
    assert [folder for folder, count in counts.items() if count > 20] == []


def test_the_order_of_files_does_not_order_a_methods_forms():
    forwards, backwards = (
        subprocess.check_output([sys.executable, "-c", FORMS, step], text=True, cwd=ROOT.parent)
        for step in ("1", "-1")
    )
    assert forwards.splitlines() == backwards.splitlines(), "Give one of the files Table.ranked."


def test_a_kind_is_never_compared_with_a_string():
    found = [
        f"{path}:{node.lineno}"
        for path in ROOT.rglob("*.py")
        if "syntax" not in path.parts
        for node in python.walk(python.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, python.Compare) and getattr(node.left, "attr", "") == "kind"
        for part in python.walk(node)
        if isinstance(part, python.Constant) and part.value in list(Kind)
    ]
    assert found == []


@pytest.mark.parametrize("path", RUBY_FILES, ids=lambda path: str(path.relative_to(ROOT)))
def test_a_ruby_file_holds_only_defs_that_its_python_file_can_find(path):
    file = RubyFile(str(path.with_suffix(".py")))
    whole = parse_part(file.source).body.statements
    assert [node.name for node in whole] == list(file.spans)
    for node in whole:
        assert (file.definition(node.name).body.start, type(node)) == (
            node.block.body.start,
            ast.Def,
        )
    subprocess.run(["ruby", "-c", path], check=True, capture_output=True)


def test_a_position_names_its_source():
    known = sources.Sources("body\n")
    other = sources.authored("money.rb", "a = 1\nb = )\n", 1)
    known.add(other)
    with pytest.raises(Diagnostic) as refusal:
        parse_part(other)
    position = refusal.value.position
    assert (known.at(position), known.line_of(position), position - other.base) == (other, 2, 10)
    own = sources.built_in("own.rb", "\n\nx")
    assert (known.at(own.base + 2), known.line_of(own.base + 2)) == (own, 3)
    assert known.at(3) is known.body


def test_only_the_context_declares_code_unreachable():
    """It does so after a statement that leaves, so no failure can pass for dead code."""
    raising = [p.name for p in ROOT.rglob("*.py") if b"raise Unreachable" in p.read_bytes()]
    assert raising == ["context.py"]
