"""Reads a file of Ruby bodies, each followed by `#=> ` and what it should give."""

from pathlib import Path


def examples(name):
    blocks = (Path(__file__).parent / name).read_text(encoding="utf-8").rstrip("\n").split("\n\n")
    return [tuple(block.split("\n#=> ")) for block in blocks if not block.startswith("##")]
