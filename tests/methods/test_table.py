"""The method tables as a whole: a quick run of the differential test, and their reference page."""

from pathlib import Path

import pytest

from plx_py.lowering.state.tables import TABLES
from tests.methods.differential import one_round
from tests.methods.draws import ONLY_IN_SQL, Draw, can_draw, entries
from tests.support import gaps
from tools.method_reference import reference


def test_every_entry_agrees_with_ruby_or_is_a_known_gap(new_database):
    database, forms, found = new_database().name, entries(), []
    for seed in (1, 2):  # The second round is for entries that the first could not compare.
        results, agreed = one_round(database, seed, forms)
        found += [result.gap for result in results if result.reason]
        forms = {label: form for label, form in forms.items() if label not in agreed}
    found += [gaps.Gap("untested: no drawn call gives a value on both sides", f) for f in forms]
    gaps.expect("methods", found)


def test_draws_ignore_the_order_of_registration(monkeypatch):
    def drawn():
        return [Draw(1, label, *form).program(1).body for label, form in entries().items()]

    before = drawn()
    for table in TABLES.values():
        backwards = {name: forms[::-1] for name, forms in reversed(table.entries.items())}
        monkeypatch.setattr(table, "entries", backwards)
    assert drawn() == before


def test_every_kind_of_value_is_drawn():
    assert entries()
    kinds = {name for name, table in TABLES.items() if table.entries}
    # tests/objects/ has those of the program's own objects, of shared ones and of big Integers.
    kinds = {kind for kind in kinds if not kind.startswith(("#", "Shared", "BigInteger"))}
    assert {kind for kind in kinds if not can_draw(kind)} <= ONLY_IN_SQL, "Add them to draws.py"


def test_the_reference_is_as_generated(ruby):
    if not ruby.eval("RUBY_VERSION").startswith("3.1."):
        pytest.skip("the page counts the methods of Ruby 3.1")
    page = Path(__file__).parents[2] / "docs/methods.md"
    fix = "Run: ./dev run python -m tools.method_reference > docs/methods.md"
    assert page.read_text(encoding="utf-8").splitlines() == reference().splitlines(), fix
