"""Fuzzes the parser, or the whole compiler: every input is accepted or refused.

pip install atheris
python -m tests.syntax.fuzz -max_total_time=1200
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["plx_py"]):
    from plx_py.diagnostics import Diagnostic
    from plx_py.syntax.parser import parse

from tests.syntax.differential import SAMPLES


def check(data):
    source = data.decode("utf-8", "ignore")
    try:
        parse(source, ["a", "b"])
    except Diagnostic as refusal:
        assert 0 <= refusal.position <= len(source)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        seeds = (part for sample in SAMPLES for part in (sample, *sample.split("; ")))
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        atheris.Setup([*sys.argv, "-max_len=400", "-timeout=20", corpus], check)
        atheris.Fuzz()
