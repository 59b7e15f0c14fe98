"""Programs as a Rails developer would write them, against real Ruby with ActiveSupport."""

from pathlib import Path

import pytest

from tests.support.corpus import programs


@pytest.mark.parametrize(("signature", "body", "calls"), programs(Path(__file__).parent))
def test_gives_rubys_answer(agrees, signature, body, calls):
    agrees(signature, body, *calls, rails=True)
