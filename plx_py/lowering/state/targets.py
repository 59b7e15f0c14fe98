"""Where a jump can go."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NoReturn

from plx_py import ir
from plx_py.lowering.state.flow import Env, Variable
from plx_py.lowering.state.values import Value


@dataclass(eq=False)
class Target:
    """A place to jump to. `ensures` and `live` count the `ensure` clauses and variables there.

    With `arrive`, the jump ends in that code, wherever it is, in place of leaving a block. A jump
    that is written without a value goes to `bare`, if that is set. One that `streams` takes a
    query as it is, and sends its rows on.
    """

    label: ir.Label
    site: Hashable
    ensures: int
    live: int
    void: bool
    arrive: Callable[[Value], NoReturn] | None = None
    bare: Target | None = None
    env: Env | None = None
    result: Variable | None = None
    streams: bool = False


@dataclass(eq=False)
class Ensure:
    """The protected part of a `begin` with `ensure`. `pending` says which jump left it."""

    exit: Target
    pending: ir.Expr
    targets: list[Target] = field(default_factory=list)
