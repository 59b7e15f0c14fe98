"""The pipeline: parse, lower, optimise, print, check."""

from __future__ import annotations

from contextlib import suppress

from plx_py import ir, library
from plx_py.catalog import Catalog, Signature
from plx_py.diagnostics import Diagnostic
from plx_py.frozen import frozen


@frozen
class Compiled:
    """`code` is the plpgsql, each statement on its Ruby line; `function` is its tree."""

    code: str
    function: ir.Function
    warnings: tuple[Diagnostic, ...]


def compile_body(
    source: str,
    signature: Signature,
    catalog: Catalog,
    *,
    optimize: bool = True,
    defer_calls: bool = False,
) -> Compiled:
    """Compile a Ruby body, or raise the Diagnostic that refuses it.

    With `defer_calls`, a call of a function that does not exist yet is left for run time.
    """
    from plx_py.emit.check import check
    from plx_py.emit.helpers import require_helpers
    from plx_py.emit.printer import print_aligned
    from plx_py.lowering.function import lower_function
    from plx_py.optimize import optimize_function

    def build(*, general: bool) -> tuple[ir.Function, tuple[Diagnostic, ...]]:
        function, warnings = lower_function(
            source, signature, catalog, library.load_general, general, defer_calls=defer_calls
        )
        return optimize_function(function, catalog.poll, full=optimize), warnings

    library.load()
    function, warnings = build(general=False)
    if function.copies_inner:  # As in `grid[i][j] = x`, which takes constant time on the heap.
        with suppress(Diagnostic):
            other, said = build(general=True)
            if not other.copies_inner and len(said) == len(warnings):
                function = other
    code = print_aligned(function)
    check(function, code, signature)
    require_helpers(function, code, catalog)
    return Compiled(code, function, warnings)
