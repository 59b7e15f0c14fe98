"""Sets of characters. A set lists the code points at which it alternately starts and stops."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate

CharSet = tuple[int, ...]

LIMIT = 0x110000
NONE: CharSet = ()
ALL: CharSet = (0, LIMIT)
NEWLINE: CharSet = (10, 11)
DIGIT: CharSet = (48, 58)
HEX: CharSet = (48, 58, 65, 71, 97, 103)
SPACE: CharSet = (9, 14, 32, 33)
WORD: CharSet = (48, 58, 65, 91, 95, 96, 97, 123)

_ALIASES = {
    "alphabetic": "alpha",
    "uppercase": "upper",
    "lowercase": "lower",
    "whitespace": "space",
    "xposixpunct": ":punct:",
    "letter": "l",
    "casedletter": "lc",
    "uppercaseletter": "lu",
    "lowercaseletter": "ll",
    "mark": "m",
    "nonspacingmark": "mn",
    "number": "n",
    "decimalnumber": "nd",
    "punctuation": "p",
    "dashpunctuation": "pd",
    "symbol": "s",
    "currencysymbol": "sc",
    "mathsymbol": "sm",
    "othersymbol": "so",
    "separator": "z",
    "spaceseparator": "zs",
    "other": "c",
    "control": "cc",
    "format": "cf",
}


def spans(chars: CharSet) -> Iterator[tuple[int, int]]:
    """Each run's first code point, and the one after its last."""
    return zip(chars[::2], chars[1::2], strict=True)


def of_spans(runs: Iterable[tuple[int, int]]) -> CharSet:
    bounds: list[int] = []
    for low, high in sorted(runs):
        if bounds and low <= bounds[-1]:
            bounds[-1] = max(bounds[-1], high)
        else:
            bounds += (low, high)
    return tuple(bounds)


def of(codes: Iterable[int]) -> CharSet:
    return of_spans((code, code + 1) for code in codes)


def union(*sets: CharSet) -> CharSet:
    return of_spans(run for chars in sets for run in spans(chars))


def invert(chars: CharSet) -> CharSet:
    chars = chars[1:] if chars[:1] == (0,) else (0, *chars)
    return chars[:-1] if chars[-1] == LIMIT else (*chars, LIMIT)


def intersect(one: CharSet, other: CharSet) -> CharSet:
    small, large = (one, other) if len(one) < len(other) else (other, one)
    bounds: list[int] = []
    for low, high in spans(small):
        first, last = bisect_right(large, low), bisect_right(large, high - 1)
        bounds += (low,) * (first % 2) + large[first:last] + (high,) * (last % 2)
    return tuple(bounds)


def without(chars: CharSet, other: CharSet) -> CharSet:
    return intersect(chars, invert(other))


def has(chars: CharSet, code: int) -> bool:
    return bisect_right(chars, code) % 2 == 1


def size(chars: CharSet) -> int:
    return sum(chars[1::2]) - sum(chars[::2])


@lru_cache(maxsize=256)
def named(name: str) -> CharSet | None:
    """The set of a POSIX bracket, as `:alpha:`, or of a property in lower case."""
    from plx_py.regexp.unicode import SETS

    name = _ALIASES.get(name, name)
    steps = SETS.get(name) or SETS.get(f":{name}:")
    return tuple(accumulate(int(step, 36) for step in steps.split())) if steps else None


@cache
def _cases() -> dict[int, tuple[int, ...]]:
    from plx_py.regexp.unicode import CASES

    rings = (tuple(int(code, 16) for code in ring.split(",")) for ring in CASES.split())
    return {code: ring for ring in rings for code in ring}


@lru_cache(maxsize=256)
def any_case(chars: CharSet) -> CharSet:
    """The set with the other cases of its characters."""
    cases = _cases()
    if size(chars) < len(cases):
        members = [code for low, high in spans(chars) for code in range(low, high)]
    else:
        members = [code for code in cases if has(chars, code)]
    return union(chars, of(other for code in members for other in cases.get(code, ())))


@cache
def ligatures() -> dict[str, CharSet]:
    """The characters that fold to several, by what they fold to: "ss" has the sharp s."""
    from plx_py.regexp.unicode import LIGATURES

    found: dict[str, CharSet] = {}
    for code in (int(digits, 16) for digits in LIGATURES.split()):
        folded = chr(code).casefold()
        found[folded] = union(found.get(folded, NONE), (code, code + 1))
    return found
