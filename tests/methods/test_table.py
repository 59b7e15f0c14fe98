"""The method tables as a whole: a quick run of the differential test, and their reference page."""

from pathlib import Path

import pytest

from plx_py.lowering.state.tables import TABLES
from tests.methods.differential import one_round
from tests.methods.draws import ONLY_IN_SQL, can_draw, entries
from tests.methods.programs import SILENT
from tools.method_reference import reference


def test_no_entry_differs_silently_from_ruby(new_database):
    forms = entries()
    results = list(one_round(new_database().name, 1, forms))
    if silent := [str(result) for result in results if result.verdict in SILENT]:
        pytest.fail("\n".join(silent), pytrace=False)
    agreed = {result.program.entry for result in results if result.verdict == "same"}
    assert len(agreed) > 0.7 * len(forms), "too many of the drawn calls are refused"


def test_every_kind_of_value_is_drawn():
    assert entries()
    kinds = {name for name, table in TABLES.items() if table.entries}
    assert {kind for kind in kinds if not can_draw(kind)} <= ONLY_IN_SQL, "Add them to draws.py"


def test_the_reference_is_as_generated(ruby):
    if not ruby.eval("RUBY_VERSION").startswith("3.1."):
        pytest.skip("the page counts the methods of Ruby 3.1")
    page = Path(__file__).parents[2] / "docs/methods.md"
    fix = "Run: ./dev run python -m tools.method_reference > docs/methods.md"
    assert page.read_text(encoding="utf-8").splitlines() == reference().splitlines(), fix
