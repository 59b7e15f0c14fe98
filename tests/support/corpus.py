"""Files of whole programs.

Each starts with `## name(parameters) RETURNS type`, then has one `## [arguments]` line of JSON for
each call.
"""

import json
import re

import pytest

_PROGRAM = re.compile(r"^## (\w+)(\(.*)\n((?:## \[.*\n)+)((?:(?!## ).*\n)+)", re.M)


def programs(folder):
    """For `parametrize(("signature", "body", "calls"), ...)`."""
    found = []
    for path in sorted(folder.glob("*.rb")):
        for name, signature, lines, body in _PROGRAM.findall(path.read_text(encoding="utf-8")):
            calls = [tuple(json.loads(line[3:])) for line in lines.splitlines()]
            found.append(pytest.param(signature, body, calls, id=f"{path.stem}-{name}"))
    return found
