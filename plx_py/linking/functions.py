"""Libraries in the database, and the notes that a stored form keeps of them."""

from __future__ import annotations

import json
import re
from binascii import crc32
from collections.abc import Callable, Iterable, Mapping

from plx_py.catalog import StoredLibrary
from plx_py.diagnostics import Diagnostic
from plx_py.linking.linker import Library

_NOTE = re.compile(r'^[ \t]*-- Library (".*") is (".*") crc32:[0-9a-f]{8}\r*$', re.MULTILINE)
_NO_PRIVILEGE = "42501"
LookUp = Callable[[str | None, str], StoredLibrary | None]


def notes(names: Iterable[tuple[str, Library]]) -> list[str]:
    """A comment for each library that a name found. `plruby.relink` reads these too."""
    found = {(name, each.name, crc32(each.text.encode())) for name, each in names if not each.path}
    return [
        f"-- Library {_quoted(a)} is {_quoted(b)} crc32:{crc:08x}" for a, b, crc in sorted(found)
    ]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def bindings(code: str | None) -> dict[str, str]:
    """What each name meant when this code was compiled."""
    return {json.loads(name): json.loads(library) for name, library in _NOTE.findall(code or "")}


class InDatabase:
    """A `Finder`. A name keeps the meaning that it had, under whatever search_path.

    `look_up` is as `Catalog.library`. `unpack` gives the Ruby and the code of a function's body.
    """

    def __init__(
        self,
        look_up: LookUp,
        unpack: Callable[[str], tuple[str, str | None]],
        bound: Mapping[str, str],
    ) -> None:
        self._look_up, self._unpack, self._bound = look_up, unpack, bound

    def __call__(self, name: str, within: Library | None, *, relative: bool) -> Library | None:
        if relative:
            return None
        bound = (within.bindings if within else self._bound).get(name)
        return (self._named(bound) if bound else None) or self._named(name)

    def _named(self, name: str) -> Library | None:
        schema, _, last = name.rpartition("/")
        found = self._look_up(schema or None, last)
        if found is None:
            return None
        whole = f"{found.schema}/{last}"
        if not found.allowed:
            hint = f"Its owner can GRANT EXECUTE ON FUNCTION {found.signature}."
            raise Diagnostic(
                f"permission denied for library {whole}", sqlstate=_NO_PRIVILEGE, hint=hint
            )
        text, code = self._unpack(found.body)
        return Library(whole, text, bindings=bindings(code))
