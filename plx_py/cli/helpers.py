"""`plruby helpers`"""

from __future__ import annotations

import argparse

from plx_py.export.helpers import everything


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def run(options: argparse.Namespace) -> int:
    print(everything(), end="")
    return 0
