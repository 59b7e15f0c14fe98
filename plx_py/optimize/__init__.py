"""Rewrites of the IR that keep every result, error and effect."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from plx_py import ir
from plx_py.ir import traverse
from plx_py.optimize.analysis.survey import Survey, reads_in
from plx_py.optimize.cleanup.arguments import normalize_if_needed
from plx_py.optimize.cleanup.connectives import keep_left_errors
from plx_py.optimize.cleanup.constants import fold_constants
from plx_py.optimize.cleanup.control_flow import simplify_flow
from plx_py.optimize.cleanup.json_reads import read_once, without_spreads
from plx_py.optimize.cleanup.liveness import remove_dead
from plx_py.optimize.cleanup.operands import name_operands
from plx_py.optimize.cleanup.propagate import propagate
from plx_py.optimize.cleanup.searches import simplify_searches
from plx_py.optimize.cleanup.shortcuts import take_shortcuts
from plx_py.optimize.loops.counting import count_in_32_bits, walk_arrays

Poll = Callable[[], None]


def optimize_function(
    function: ir.Function, poll: Poll, *, full: bool, native: bool = False
) -> ir.Function:
    """Make the code readable and, if `full`, fast. `poll` is called often, to allow a cancel.

    `native` code is at its fastest where the helpers have their C bodies.
    """
    body = _clean_up(simplify_flow(function.body, poll), poll)
    if full:
        body = fold_constants(simplify_searches(body))
        if (once := read_once(without_spreads(body))) is not body:
            body = _clean_up(once, poll)
    if any(isinstance(stmt, traverse.LOOPS) for stmt in traverse.statements(body)):
        body = walk_arrays(body)
        if full:
            function = _speed_up(replace(function, body=body), poll)
            body = function.body
    body = _clean_up(body, poll)
    if full:
        body = take_shortcuts(tuple(map(normalize_if_needed, body)), native=native)
        body = remove_dead(body, poll, native=True) if native else body
        body = name_operands(body, native=native)
    return replace(function, body=tuple(map(keep_left_errors, body)))


def _clean_up(body: ir.Body, poll: Poll) -> ir.Body:
    for rewrite in (propagate, remove_dead, simplify_flow):
        body = rewrite(body, poll)
    return body


def _speed_up(function: ir.Function, poll: Poll) -> ir.Function:
    # Only a function with a loop pays for these imports.
    from plx_py.optimize.fusion.queries import loops_to_queries
    from plx_py.optimize.loops.arrays import without_copies
    from plx_py.optimize.loops.bounds import check_bounds_once
    from plx_py.optimize.loops.chains import count_instead, fuse_chains
    from plx_py.optimize.loops.characters import index_strings
    from plx_py.optimize.loops.documents import open_documents
    from plx_py.optimize.loops.groups import copies_inner, defer_appends
    from plx_py.optimize.loops.hashes import search_once
    from plx_py.optimize.loops.held_appends import chunk_held_strings
    from plx_py.optimize.loops.held_characters import index_held_strings
    from plx_py.optimize.loops.hoist import hoist_invariants
    from plx_py.optimize.loops.invariants import keep_parts
    from plx_py.optimize.loops.literals import unroll_searches
    from plx_py.optimize.loops.queues import shorten_in_place
    from plx_py.optimize.loops.rows import flatten_rows
    from plx_py.optimize.loops.strings import chunk_strings
    from plx_py.optimize.loops.unroll import unroll

    def clean_up(new: ir.Body) -> ir.Body:
        return _clean_up(simplify_flow(new, poll), poll)

    body = unroll(unroll_searches(fold_constants(function.body)), poll, clean_up)
    survey = Survey(replace(function, body=body), poll, reads_in(body))
    if (opened := open_documents(body, survey, lambda new: _clean_up(new, poll))) is not body:
        body = opened
        survey = Survey(replace(function, body=body), poll, reads_in(body))
    body = count_instead(fuse_chains(body, survey), survey)
    if body != function.body:
        body = clean_up(body)
        survey = Survey(replace(function, body=body), poll, reads_in(body))
    for rewrite in (
        search_once,
        loops_to_queries,
        keep_parts,
        flatten_rows,
        count_in_32_bits,
        check_bounds_once,
        index_strings,
        chunk_strings,
        hoist_invariants,
        without_copies,
    ):
        body = rewrite(body, survey)
    copies = function.copies_inner or copies_inner(body, survey)
    for rewrite in (defer_appends, shorten_in_place, chunk_held_strings, index_held_strings):
        body = rewrite(body, survey)
    return replace(function, body=body, copies_inner=copies)
