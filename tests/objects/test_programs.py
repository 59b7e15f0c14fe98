"""Classes, recursion, shared objects and mixed values, against real Ruby.

`written/` has whole programs that were model-written without a look at what compiles.
"""

from pathlib import Path

import pytest

from tests.support.corpus import programs

HERE = Path(__file__).parent


@pytest.mark.parametrize("optimize", ["on", "off"])
@pytest.mark.parametrize(("signature", "body", "calls"), programs(HERE))
def test_a_feature_gives_rubys_answer(agrees, db, optimize, signature, body, calls):
    db.execute(f"SET LOCAL plruby.optimize = {optimize}")
    agrees(signature, body, *calls)


@pytest.mark.parametrize(("signature", "body", "calls"), programs(HERE / "written"))
def test_a_program_gives_rubys_answer(agrees, signature, body, calls):
    agrees(signature, body, *calls)
