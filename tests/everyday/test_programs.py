"""Programs as a Rails developer would write them, against real Ruby with ActiveSupport.

In a `.rb` file here, each program starts with `## name(parameters) RETURNS type`, then has one
`## [arguments]` line of JSON for each call.
"""

import json
import re
from pathlib import Path

import psycopg
import pytest

REFUSED = {"settings_for", "parse_args"}
"""Known gaps. Each changes a part of a Hash that, for all CREATE can tell, stands in it twice."""


def programs():
    for path in sorted(Path(__file__).parent.glob("*.rb")):
        found = re.findall(
            r"^## (\w+)(\(.*)\n((?:## \[.*\n)+)((?:(?!## ).*\n)+)", path.read_text(), re.M
        )
        for name, signature, lines, body in found:
            calls = [tuple(json.loads(line[3:])) for line in lines.splitlines()]
            marks = [pytest.mark.xfail(raises=psycopg.NotSupportedError)] * (name in REFUSED)
            yield pytest.param(signature, body, calls, id=f"{path.stem}-{name}", marks=marks)


@pytest.mark.parametrize(("signature", "body", "calls"), list(programs()))
def test_gives_rubys_answer(agrees, signature, body, calls):
    agrees(signature, body, *calls, rails=True)
