"""Hold the generated code still through a refactoring.

    ./dev run python tools/pin.py record DIRECTORY [REVISION]
    ./dev run python tools/pin.py check DIRECTORY

`record` runs the tests of a revision, and keeps every compilation that they make: the body, what
the server answered, and the code, warnings or refusal. `check` compiles them all again with the
working tree, without a server, and shows what differs.
"""

from __future__ import annotations

import argparse
import difflib
import hashlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from plx_py.catalog import ServerError
from plx_py.diagnostics import Diagnostic

_SAID = ("detail", "hint", "message", "position", "sqlstate")
_HOOK = """
import runpy as _runpy
compile_body = _runpy.run_path({tool!r})["recording"](compile_body, {directory!r})
"""


class _Answers:
    """A catalog that keeps the answers of a real one, or gives those that were kept."""

    def __init__(self, answers: dict[str, Any], real: Any = None) -> None:
        self._answers, self._real = answers, real

    def poll(self) -> None:
        if self._real:
            self._real.poll()

    def __getattr__(self, question: str) -> Callable[..., Any]:
        def ask(*args: Any) -> Any:
            key = repr((question, *(tuple(a) if isinstance(a, list) else a for a in args)))
            if self._real:
                try:
                    self._answers[key] = (getattr(self._real, question)(*args), None)
                except ServerError as error:
                    self._answers[key] = (None, vars(error))
            answer, refusal = self._answers[key]
            if refusal:
                raise ServerError(**refusal)
            return answer

        return ask


def _outcome(result: Any) -> str:
    if isinstance(result, Diagnostic):
        return "".join(f"{name}: {getattr(result, name)}\n" for name in _SAID)
    return result.code + "\n" + "".join(map(_outcome, result.warnings))


def recording(compile_body: Callable[..., Any], directory: str) -> Callable[..., Any]:
    def record(source: str, signature: Any, catalog: Any, **options: Any) -> Any:
        answers: dict[str, Any] = {}
        try:
            result = compile_body(source, signature, _Answers(answers, catalog), **options)
        except Diagnostic as refusal:
            result = refusal
        name = hashlib.sha256(ascii((source, signature.returns.sql, options)).encode())
        name.update(ascii([p.type.sql for p in signature.parameters]).encode())
        kept = pickle.dumps((source, signature, answers, options, _outcome(result)))
        if not (path := Path(directory, name.hexdigest()[:24])).exists():
            path.write_bytes(kept)
        if isinstance(result, Diagnostic):
            raise result
        return result

    return record


def _record(directory: Path, revision: str) -> int:
    tree, kept = directory / "tree", directory / "compilations"
    tree.mkdir(parents=True)
    kept.mkdir()
    kept.chmod(0o777)  # The server's user writes here.
    archive = subprocess.run(["git", "archive", revision], capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", tree], input=archive.stdout, check=True)
    (tool := directory / "pin.py").write_text(Path(__file__).read_text())
    with (tree / "plx_py" / "compiler.py").open("a") as compiler:
        compiler.write(_HOOK.format(tool=str(tool), directory=str(kept)))
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PG", "PLRUBY"))}
    subprocess.run(["./dev", "test", "-q", "-n2", "tests"], cwd=tree, env=environment, check=False)
    subprocess.run(["./dev", "regress"], cwd=tree, env=environment, check=False)
    print(f"{len(list(kept.iterdir()))} compilations recorded")
    return 0


def _difference(path: Path) -> str:
    from plx_py.compiler import compile_body
    from plx_py.stack import deep_recursion

    source, signature, answers, options, before = pickle.loads(path.read_bytes())
    try:
        with deep_recursion():
            now = _outcome(compile_body(source, signature, _Answers(answers), **options))
    except Diagnostic as refusal:
        now = _outcome(refusal)
    except Exception as error:
        now = f"{error!r}\n"
    lines = difflib.unified_diff(before.splitlines(), now.splitlines(), n=0, lineterm="")
    shown = "\n".join(line[:300] for line in list(lines)[2:12])
    return f"== {path.name}\n{source[:600]}\n{shown}" if now != before else ""


def _check(directory: Path, every: int) -> int:
    paths = sorted((directory / "compilations").iterdir())[::every]
    with ProcessPoolExecutor() as pool:
        differences = [each for each in pool.map(_difference, paths, chunksize=20) if each]
    print(*differences, f"{len(differences)} of {len(paths)} compilations differ", sep="\n")
    return bool(differences)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("command", choices=("record", "check"))
    parser.add_argument("directory", type=Path)
    parser.add_argument("revision", nargs="?", default="HEAD")
    parser.add_argument("--every", type=int, default=1, help="check only one in this many")
    args = parser.parse_args()
    directory = args.directory.resolve()
    if args.command == "record":
        return _record(directory, args.revision)
    return _check(directory, args.every)


if __name__ == "__main__":
    sys.exit(main())
