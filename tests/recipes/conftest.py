from pathlib import Path

import pytest

RECIPES = Path(__file__).parents[2] / "docs" / "recipes"


@pytest.fixture
def recipe():
    """The text of a recipe's file."""
    return lambda name: (RECIPES / f"{name}.sql").read_text()
