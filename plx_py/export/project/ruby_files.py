"""Reading Ruby files, and finding those that `require_relative` names."""

from __future__ import annotations

import os
import re
from pathlib import Path

from plx_py.diagnostics import Diagnostic
from plx_py.export import encodings, files
from plx_py.linking.linker import Finder, Library, Parsed

OWN_FILE = "."
"""What the body of a file's routine requires, to get that file."""

_ENCODING = re.compile(rb"(?:#!.*\n)?[ \t]*#.*?coding[ \t]*[:=][ \t]*([\w.-]+)")


class RubyFiles:
    """Each is read and parsed once."""

    def __init__(self) -> None:
        self.parsed = Parsed()
        self._by_path: dict[Path, Library] = {}

    def read(self, path: Path) -> Library:
        """Raises `files.UnreadableError`."""
        real = path.resolve()
        if real not in self._by_path:
            name = os.path.normpath(path)
            file = files.read(f"./{name}" if name == "-" else name, _encoding_of(path))
            self._by_path[real] = Library(name, file.text.replace("\r\n", "\n"), str(real))
        return self._by_path[real]

    def finder(self, home: Path, functions: Finder) -> Finder:
        """For a body that is written in the file `home`. A file never sees the `functions`, as
        the application would not."""

        def find(name: str, within: Library | None, *, relative: bool) -> Library | None:
            in_file = within is not None and bool(within.path)
            if not relative or (within and not in_file):
                return None if in_file else functions(name, within, relative=relative)
            if name == OWN_FILE and within is None:
                return self.read(home)
            folder = (Path(within.path) if within else home.resolve()).parent
            path = folder / (name if name.lower().endswith(".rb") else f"{name}.rb")
            try:
                return self.read(Path(os.path.relpath(path)))
            except files.UnreadableError as error:
                said, file = error.problem.said, error.problem.file
                place = ":".join(map(str, (file.name, *(error.problem.line_and_column or ()))))
                hint = said.hint or "The name counts from the folder of the file that requires it."
                raise Diagnostic(
                    f'cannot load "{name}"', detail=f"{place}: {said.message}", hint=hint
                ) from None

        return find


def _encoding_of(path: Path) -> str:
    """As its magic comment has it."""
    try:
        with path.open("rb") as stream:
            stated = _ENCODING.match(stream.read(400))
    except OSError:
        stated = None  # Reading it reports that.
    return (stated and encodings.codec(stated[1].decode())) or "utf-8"
