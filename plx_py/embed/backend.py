"""The catalog's primitives, answered by the handler's callbacks."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from typing import Any

from plx_py.catalog import ServerError
from plx_py.catalog.server import Shape

ffi: Any = sys.modules["_plruby_core"].ffi
_lib: Any = sys.modules["_plruby_core"].lib


class Cancelled(BaseException):
    """The handler holds an error, such as a cancel, which it throws once Python has returned."""


class Backend:
    """A `catalog.server.Source` that lives as long as one request."""

    def __init__(self, request: Any) -> None:
        self._request = request

    def select(self, query: str, *arguments: str) -> Any:
        strings = [ffi.new("char[]", _encode(argument)) for argument in arguments]
        answer = _lib.plruby_relay_select(self._request, query.encode(), len(strings), strings)
        return _decode(answer)

    def describe(self, statement: str, types: Sequence[int]) -> Shape:
        columns, parameters, _ = self._analyse(statement, types, with_tree=False)
        return columns, parameters

    def analysed(self, statement: str, types: Sequence[int]) -> str:
        return str(self._analyse(statement, types, with_tree=True)[2])

    def _analyse(self, statement: str, types: Sequence[int], *, with_tree: bool) -> Any:
        sql = _encode(statement)
        return _decode(
            _lib.plruby_relay_describe(self._request, sql, len(types), list(types), with_tree)
        )

    def poll(self) -> None:
        if self._request.interrupted():
            raise Cancelled


def _encode(text: str) -> bytes:
    """The server refuses a lone surrogate, as it refuses any invalid UTF-8."""
    return text.encode(errors="surrogatepass")


def _decode(pointer: Any) -> Any:
    if pointer == ffi.NULL:
        raise Cancelled
    answer = json.loads(ffi.string(pointer).decode())
    if "error" in answer:
        sqlstate, message, hint, position = answer["error"]
        raise ServerError(sqlstate, message, hint or None, position if position >= 0 else None)
    return answer["value"]
