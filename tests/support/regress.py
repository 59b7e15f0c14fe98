"""`./dev regress [--accept] [NAME...]`: pg_regress on the server that PG* names."""

import argparse
import fnmatch
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from plx_py.deploy.postgres import find_postgres

SUITE = Path(__file__).parents[2] / "regress"


def scheduled():
    names = sorted(path.stem for path in SUITE.glob("sql/*.sql"))
    lines = (SUITE / "schedule").read_text().splitlines()
    patterns = [word for line in lines if line.startswith("test:") for word in line.split()[1:]]
    order = dict.fromkeys(name for pattern in patterns for name in fnmatch.filter(names, pattern))
    if forgotten := [name for name in names if name not in order]:
        sys.exit(f"regress/schedule does not cover {', '.join(forgotten)}")
    return list(order)


def pg_regress(names, output):
    postgres = find_postgres()
    command = [
        postgres.pkglibdir / "pgxs/src/test/regress/pg_regress",
        *(f"--bindir={postgres.bindir}", f"--inputdir={SUITE}", f"--outputdir={output}"),
        *("--load-extension=plruby", "--encoding=UTF8", "--no-locale", *names),
    ]
    return subprocess.run(command, cwd=SUITE.parent, check=False).returncode


def main():
    parser = argparse.ArgumentParser(prog="./dev regress")
    parser.add_argument("--accept", action="store_true", help="rewrite the expected files")
    parser.add_argument("patterns", nargs="*", metavar="NAME", default=["*"], help="or a pattern")
    options = parser.parse_args()
    names = [
        name
        for name in scheduled()
        if any(fnmatch.fnmatch(name, Path(pattern).stem) for pattern in options.patterns)
    ]
    if not names:
        sys.exit("no file of regress/sql matches")
    expected = {name: SUITE / "expected" / f"{name}.out" for name in names}
    if options.accept:
        (SUITE / "expected").mkdir(exist_ok=True)
        for path in expected.values():
            path.touch()
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory)
        status = pg_regress(names, output)
        if options.accept and status < 2:
            for path in expected.values():
                shutil.copyfile(output / "results" / path.name, path)
            print("The expected files are rewritten. Read `git diff regress` before committing.")
            return 0
        if (differences := output / "regression.diffs").exists():
            print(differences.read_text(errors="replace"))
        return status


if __name__ == "__main__":
    sys.exit(main())
