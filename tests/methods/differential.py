"""Compare every entry of the method tables with real Ruby, on drawn receivers and arguments.

A longer run, which counts the gaps and fails on those that break the promise:
./dev run python -m tests.methods.differential --calls 50000
"""

import argparse
import re
import sys
from collections import Counter

import psycopg

from tests.methods.draws import Draw, entries
from tests.methods.programs import ask_ruby, compare

_ROWS = 6
_BATCH = 150
"""Programs for one connection, whose backend keeps every plan and slows down."""


def one_round(database, seed, forms):
    """Draw a program for each entry. Give the results, and the entries that gave Ruby's value."""
    programs = [Draw(seed, label, *form).program(_ROWS) for label, form in forms.items()]
    answers = ask_ruby(programs)
    results = []
    for start in range(0, len(programs), _BATCH):
        batch = slice(start, start + _BATCH)
        with psycopg.connect(dbname=database, autocommit=True) as connection:
            results += compare(connection, programs[batch], answers[batch])
    agreed = {id(r.program) for r in results if not r.reason and "text" in r.ruby}
    return results, {label for label, p in zip(forms, programs, strict=True) if id(p) in agreed}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a regexp for Table#method")
    parser.add_argument("--show", default="^$", help="a regexp for more reasons to show cases of")
    options = parser.parse_args()
    forms = {
        label: (entry, names)
        for label, (entry, names) in entries().items()
        if any(re.search(options.only, f"{entry.owner}#{name}") for name in names)
    }
    calls, found, agreed = 0, set(), set()
    while forms and calls < options.calls:
        results, labels = one_round(None, (options.seed, calls), forms)
        calls += max(len(results), 1)
        agreed |= labels
        for gap in sorted({result.gap for result in results if result.reason} - found):
            found.add(gap)
            if gap.breaks_the_promise or re.search(options.show, gap.reason):
                print(gap, flush=True)
    for reason, count in Counter(gap.reason for gap in found).most_common():
        print(f"{count:6} {reason}")
    print(f"{calls} calls; {len(agreed)} of {len(forms)} entries gave Ruby's value at least once")
    print("never compared:", *sorted(forms.keys() - agreed), sep="\n    ")
    return any(gap.breaks_the_promise for gap in found)


if __name__ == "__main__":
    sys.exit(main())
