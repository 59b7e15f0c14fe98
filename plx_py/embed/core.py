"""The core's entry point. The handler imports this module once a connection."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from plx_py.diagnostics import Diagnostic
from plx_py.embed.backend import Backend, Cancelled, ffi
from plx_py.embed.pglast_loader import import_pglast
from plx_py.embed.tasks import Options, Outcome, Task, perform
from plx_py.embed.watchdog import watch

_reply: list[Any] = []
"""The latest reply and its strings, which the handler reads after `_serve` has returned."""
_MANY_OBJECTS = 100_000


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Trees live until a compilation ends, so looking for garbage in between only costs time."""
    enabled, loading = gc.isenabled(), "plx_py.compiler" not in sys.modules
    gc.disable()
    try:
        yield
    finally:
        if loading and "plx_py.compiler" in sys.modules:
            gc.freeze()  # Nor is there any among the compiler's modules, which have just loaded.
        if gc.get_count()[0] > _MANY_OBJECTS:
            gc.collect()  # No Python may run again in this backend, to do so later.
        if enabled:
            gc.enable()


def _serve(request: Any) -> Any:
    backend = Backend(request)
    with _collector_paused():
        try:
            body = ffi.string(request.body).decode()
            with watch(backend.poll):
                options = Options(
                    *map(bool, (request.optimize, request.defer_calls, request.native))
                )
                outcome = perform(Task(request.task), body, request.function, backend, options)
        except Cancelled:
            outcome = Outcome()
        except MemoryError:
            outcome = Outcome(error=Diagnostic("out of memory", sqlstate="53200"))
        except Exception as error:
            outcome = Outcome(error=_internal_error(error))
        return _encode(outcome)


def _internal_error(error: Exception) -> Diagnostic:
    import traceback  # Only bugs pay for this import.

    frames = traceback.extract_tb(error.__traceback__, limit=-6)
    return Diagnostic(
        f"internal error in the plruby compiler: {error!r:.300}",
        sqlstate="XX000",
        detail="\n".join(
            f"{frame.filename.rpartition('plx_py/')[2]}:{frame.lineno} in {frame.name}"
            for frame in frames
        ),
        hint="This is a bug in plruby. Please report it, with the body.",
    )


def _encode(outcome: Outcome) -> Any:
    _reply.clear()
    said: Sequence[Diagnostic] = [outcome.error] if outcome.error else outcome.warnings
    messages = ffi.new(
        "PlrubyMessage[]",
        [
            {
                "is_error": diagnostic is outcome.error,
                "sqlstate": _string(diagnostic.sqlstate),
                "message": _string(diagnostic.message),
                "detail": _string(diagnostic.detail),
                "hint": _string(diagnostic.hint),
                "position": -1 if diagnostic.position is None else diagnostic.position,
            }
            for diagnostic in said
        ],
    )
    reply = ffi.new("PlrubyReply *", (_string(outcome.text), len(said), messages))
    _reply.extend((messages, reply))
    return reply


def _string(text: str | None) -> Any:
    if text is None:
        return ffi.NULL
    _reply.append(ffi.new("char[]", text.encode(errors="backslashreplace")))
    return _reply[-1]


with _collector_paused():
    import_pglast()

# Should even the reply fail, the handler gets NULL, and the log gets no traceback.
ffi.def_extern(name="plruby_core_serve", onerror=lambda *_: None)(_serve)
