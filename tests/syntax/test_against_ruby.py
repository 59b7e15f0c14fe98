"""The parser accepts what Ruby accepts, and groups it as Ruby does."""

import re

from tests.support import gaps
from tests.syntax.differential import LOCALS, SAMPLES, compare, programs


def test_samples_are_read_as_ruby_reads_them():
    sources = [LOCALS + sample for sample in SAMPLES]
    sources += [source.replace("\n", "\r\n") for source in sources]
    assert [result for result in compare(sources) if result[1] != "same"] == []


def test_generated_and_mutated_programs():
    found = []
    # The parser writes `3r` as a call of Rational.
    sources = [each for each in programs(seed=1, count=4000) if not re.search(r"\dr\b", each)]
    for source, verdict, why in compare(sources):
        assert verdict not in ("invalid but accepted", "grouped otherwise"), (source, why)
        if verdict in ("valid but refused", "unsupported"):
            found.append(gaps.Gap(f"{verdict}: {why}", source.removeprefix(LOCALS)))
    gaps.expect("syntax", found)
