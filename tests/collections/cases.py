"""One-line Ruby programs from the text files here, and the arguments that each is called with."""

from pathlib import Path

SIGNATURE = "(xs int[], ws text[], fs float8[], n int, doc jsonb) RETURNS text"
ROWS = [{"k": "a", "n": 2}, {"k": 1, "n": 0.5}, {"k": "a", "n": 1}]
CALLS = [
    (
        [3, 1, 3, 2],
        ["b", "a", "A", "é"],
        [0.1, 0.2, 2.5, 1.0],
        2,
        {"list": [3, 1.5, 3], "key": "a"},
    ),
    ([], [], [], 0, {"list": [], "key": None}),
    ([None], [None], [None], 1, {"list": [None], "key": 1}),
    (
        [2, None, 3, None],
        ["a", None, "", "a"],
        [-0.0, None, 0.0],
        -1,
        {"list": ["b", "a"], "key": []},
    ),
    ([5, -7, 1, 2, 3], ["B", "a", "_", 'q"', "a b"], [1e16, 1.0, -1e16], 6, {"list": [1, "a"]}),
    ([1, 2], ["a"], [2.5], -4, {"list": [2, 1], "key": "b"}),
]
for _call in CALLS:
    _call[4]["rows"] = ROWS[: len(_call[0])]


def lines(name):
    """Each program of a file, with its line number."""
    text = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8")
    return [(n, line) for n, line in enumerate(text.splitlines(), 1) if not line.startswith("#")]


def inspected(line):
    return f"({line}).inspect"
