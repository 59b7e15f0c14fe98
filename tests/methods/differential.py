"""Compare every entry of the method tables with real Ruby, on drawn receivers and arguments.

./dev run python -m tests.methods.differential --calls 50000
"""

import argparse
import re
import sys
from collections import Counter
from random import Random

import psycopg

from tests.methods.draws import Draw, entries
from tests.methods.programs import SILENT, ask_ruby, compare

_ROWS = 6
_BATCH = 150
"""Programs for one connection, whose backend keeps every plan and slows down."""


def one_round(database, seed, forms):
    """Draw a program for each entry, and yield the results.

    Each entry has a seed of its own, so that a new one leaves the others' programs as they are.
    """
    programs = []
    for entry, names in forms.items():
        random = Random(f"{seed} {entry.owner} {names[0]} {entry.signature}")
        programs.append(Draw(random, entry, random.choice(names)).program(_ROWS))
    answers = ask_ruby(programs)
    for start in range(0, len(programs), _BATCH):
        batch = slice(start, start + _BATCH)
        with psycopg.connect(dbname=database, autocommit=True) as connection:
            yield from compare(connection, programs[batch], answers[batch])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a regexp for Table#method")
    parser.add_argument("--show", nargs="*", default=SILENT, help="the verdicts to print")
    options = parser.parse_args()
    forms = {
        entry: names
        for entry, names in entries().items()
        if any(re.search(options.only, f"{entry.owner}#{name}") for name in names)
    }
    counts, agreed, shown = Counter(), set(), set()
    while forms and counts.total() - counts["refused"] < options.calls:
        for result in one_round(None, (options.seed, counts.total()), forms):
            counts[result.verdict] += 1
            key = (result.program.entry, result.verdict)
            if result.verdict == "same":
                agreed.add(result.program.entry)
            elif result.verdict in options.show and key not in shown:
                shown.add(key)
                print(f"{result.program.entry.owner} {result}", flush=True)
    print(dict(counts), f"{len(agreed)} of {len(forms)} entries agreed at least once")
    print("never compared:", *(f"{e.owner}#{forms[e][0]}" for e in forms if e not in agreed))
    return any(counts[verdict] for verdict in SILENT)


if __name__ == "__main__":
    sys.exit(main())
