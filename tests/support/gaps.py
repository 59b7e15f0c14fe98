"""Lists of known gaps: the cases of a test in which the server falls short of Ruby.

A list in tests/gaps/ has each reason on a line, and its cases indented below it. A test fails on a
gap that is not listed, and on a listed one that has closed. To rewrite the lists of some tests:

    PLRUBY_ACCEPT=1 ./dev test tests/collections

That adds no gap that breaks the promise, such as a wrong value. Fix it, or list it by hand.
"""

import fcntl
import os
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import pytest

LISTS = Path(__file__).parents[1] / "gaps"
REFUSED = "refused"
WRONG_VALUE = "gives another value than Ruby"
NO_ERROR = "returns where Ruby raises"
BREAKS = "breaks"
_INDENT = "    "


@dataclass(frozen=True, order=True)
class Gap:
    """The `example` is only for a failure's message, so it may vary between servers."""

    reason: str
    case: str
    example: str = field(default="", compare=False)

    def __post_init__(self):
        for name in ("reason", "case"):
            object.__setattr__(self, name, one_line(getattr(self, name)))

    def __str__(self):
        return "\n    ".join(filter(None, [self.case, self.reason, *self.example.splitlines()]))

    @property
    def breaks_the_promise(self):
        return self.reason.startswith((WRONG_VALUE, NO_ERROR, BREAKS))


def one_line(text):
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text).strip()


def expect(name, found, *, among=None):
    """The gaps found must be those that tests/gaps/NAME.txt lists.

    A test that runs only a part of the list's cases names them in `among`.
    """
    __tracebackhide__ = True
    tried = None if among is None else set(map(one_line, among))
    _check(name, set(found), lambda case: tried is None or case in tried)


def expect_only(name, cases):
    """For a list that is checked in parts: it must name nothing but these cases."""
    __tracebackhide__ = True
    existing = set(map(one_line, cases))
    _check(name, set(), lambda case: case not in existing)


def survey(found, tolerated):
    """For a longer run, which has no list: count the gaps that are `tolerated`, fail on others."""
    __tracebackhide__ = True
    found = sorted(set(found))
    for reason, count in Counter(gap.reason for gap in found).most_common():
        print(f"{count:6} {reason}")
    if faults := [str(gap) for gap in found if gap.breaks_the_promise or not tolerated(gap)]:
        pytest.fail("\n".join(faults), pytrace=False)


def _check(name, found, was_tried):
    __tracebackhide__ = True
    accepting = os.environ.get("PLRUBY_ACCEPT") == "1"
    with (LISTS / f"{name}.txt").open("r+" if accepting else "r", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # Parallel tests may share a list.
        header, listed = _parse(file.read())
        new = found - listed
        closed = {gap for gap in listed - found if was_tried(gap.case)}
        if accepting:
            accepted = {gap for gap in new if not gap.breaks_the_promise}
            file.seek(0)
            file.write(_format(header, (listed - closed) | accepted))
            file.truncate()
            new, closed = new - accepted, set()
    if new or closed:
        lines = [f"new: {gap}" for gap in sorted(new)]
        lines += [f"closed: {gap}" for gap in sorted(closed)]
        lines.append(
            "These break the promise, so they are not added."
            if accepting
            else f"If that is as it should be, PLRUBY_ACCEPT=1 rewrites tests/gaps/{name}.txt."
        )
        pytest.fail("\n".join(lines), pytrace=False)


def _parse(text):
    header, listed, reason = [], set(), ""
    for line in filter(None, text.split("\n")):
        if line.startswith("#"):
            header.append(line)
        elif line.startswith(_INDENT):
            listed.add(Gap(reason, line))
        else:
            reason = line
    return header, listed


def _format(header, listed):
    lines = list(header)
    for reason, gaps in groupby(sorted(listed), lambda gap: gap.reason):
        lines += ["", reason, *(_INDENT + gap.case for gap in gaps)]
    return "".join(f"{line}\n" for line in lines)
