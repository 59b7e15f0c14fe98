"""`./dev fuzz`: test_twins.py at length, on a server that runs under AddressSanitizer."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from plx_py.deploy.cluster import Cluster
from plx_py.deploy.postgres import find_postgres
from plx_py.deploy.throwaway import scratch_directory, with_extension


def preloaded(root):
    """An empty library starts the sanitizer first: started from another's setlocale, it hangs."""
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    flags = ["-fsanitize=address", "-shared", "-fPIC", "-Wl,-z,initfirst", "-o", root / "first.so"]
    subprocess.run(["gcc", *flags, "-xc", "-"], input=b"void first(void) {}", check=True)
    return f"{runtime} {root / 'first.so'}"


def main(library, *arguments):
    with scratch_directory() as root:
        postgres = with_extension(find_postgres(None), root)
        (installed,) = root.rglob("plruby.so")
        installed.unlink()
        shutil.copy(library, installed)
        cluster = Cluster(postgres, root / "run")
        cluster.initialize()
        cluster.variables = {"LD_PRELOAD": preloaded(root), "ASAN_OPTIONS": "detect_leaks=0"}
        with cluster.running():
            environment = {"PLRUBY_CALLS": "3000", **cluster.environment("postgres")}
            tests = ["pytest", "-q", Path(__file__).with_name("test_twins.py"), *arguments]
            status = subprocess.call(tests, env=os.environ | environment)
        _, found, report = cluster.log.read_text(errors="replace").partition("AddressSanitizer")
    print(found + report[:5000], end="")
    return status or bool(found)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
