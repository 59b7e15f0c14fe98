"""Each line of rarities.txt gives Ruby's value, or raises Ruby's class of error."""

from pathlib import Path

import pytest

LINES = Path(__file__).with_name("rarities.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("line", list(filter(None, LINES)))
def test_line(agrees, line):
    body = f'require "csv"; require "ipaddr"; require "base64"\n({line}).inspect'
    agrees("() RETURNS text", body, (), rails=True)
