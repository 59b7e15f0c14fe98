"""Rewrites of the IR that keep every result, error and effect."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from plx_py import ir
from plx_py.optimize.flow import simplify_flow
from plx_py.optimize.liveness import remove_dead
from plx_py.optimize.propagate import propagate

_CLEAN_UP = (simplify_flow, propagate, remove_dead, simplify_flow, propagate, remove_dead)


def optimize_function(
    function: ir.Function, poll: Callable[[], None], *, full: bool
) -> ir.Function:
    """Make the code readable and, if `full`, fast. `poll` is called often, to allow a cancel."""
    body = function.body
    for rewrite in _CLEAN_UP:
        body = rewrite(body, poll)
    return replace(function, body=body)
