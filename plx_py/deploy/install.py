"""Copying the extension into a server's directories, and removing it."""

from __future__ import annotations

import compileall
import importlib.util
import os
import pwd
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plx_py.deploy import Refusal, files
from plx_py.deploy.licences import copy_licences
from plx_py.deploy.postgres import Postgres
from plx_py.deploy.python import Python, check_python, running_python
from plx_py.deploy.scripts import extension_scripts

_CONTROL_MARK = "# plruby: Ruby compiled to plpgsql"
_NOT_IMPORTED = shutil.ignore_patterns("*.c", "*.pxd", "*.pyi", "*.pyx", "cli", "deploy", "server")


def server_user() -> pwd.struct_passwd:
    """Who runs a server: PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return pwd.getpwuid(os.geteuid())
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def install(postgres: Postgres) -> None:
    """Check the server and this Python, then install. Nothing is written before a refusal."""
    python = running_python()
    build = find_build(postgres)
    _refuse_namesake(postgres)
    check_python(python, postgres, server_user().pw_uid)
    _require_writable(postgres)
    copy_extension(postgres, build, python)


def uninstall(postgres: Postgres) -> bool:
    """Remove what `install` wrote, and tell whether there was anything."""
    _refuse_namesake(postgres)
    paths = installed_paths(postgres)
    if paths:
        _require_writable(postgres)
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    return bool(paths)


def installed_paths(postgres: Postgres) -> list[Path]:
    extension = postgres.sharedir / "extension"
    paths = [
        *extension.glob("plruby--*.sql"),
        extension / "plruby.control",
        postgres.pkglibdir / "plruby.so",
        postgres.pkglibdir / "plruby.d",
    ]
    return [path for path in paths if path.exists()]


def find_build(postgres: Postgres) -> Path:
    builds = files.builds()
    if postgres.major not in builds:
        majors = " and ".join(map(str, sorted(builds))) or "no version"
        raise Refusal(
            f"this plruby was built for PostgreSQL {majors}, not {postgres.major}",
            "Build it for this server, in plruby's source directory: "
            f"pip install --force-reinstall . -Csetup-args=-Dpg_config={postgres.pg_config}",
        )
    return builds[postgres.major]


def copy_extension(postgres: Postgres, build: Path, python: Python) -> None:
    """Files are replaced and never rewritten, since running backends have them mapped."""
    core = postgres.pkglibdir / "plruby.d"
    extension = postgres.sharedir / "extension"
    scripts = extension_scripts()
    with (
        readable_by_all(),
        tempfile.TemporaryDirectory(prefix=".plruby-", dir=postgres.pkglibdir) as staging,
    ):
        fresh = Path(staging, "new")
        _copy_core(fresh, build, python)
        if core.exists():
            core.rename(Path(staging, "old"))
        fresh.rename(core)
        _replace(postgres.pkglibdir / "plruby.so", (build / "plruby.so").read_bytes())
        for name, script in scripts.items():
            _replace(extension / name, script.encode())
        _replace(extension / "plruby.control", (files.SQL / "plruby.control").read_bytes())


def _copy_core(core: Path, build: Path, python: Python) -> None:
    packages = core / "packages"
    packages.mkdir(parents=True)
    shutil.copyfile(build / "core.so", core / "core.so")
    (core / "libpython.so").symlink_to(python.library)
    (core / "home").symlink_to(python.home)
    backend = _module_file("_cffi_backend")
    shutil.copyfile(backend, packages / backend.name)
    copy_licences(core)

    # The server cannot write bytecode. Compiling the originals first lets the next copy reuse it.
    for package in (files.PACKAGE, _module_file("pglast").parent):
        if os.access(package, os.W_OK):
            compileall.compile_dir(package, quiet=2)
        _copy_tree(package, packages / package.name)
    compileall.compile_dir(packages, quiet=2)


def _copy_tree(source: Path, target: Path) -> None:
    """Keep the times, by which Python trusts bytecode, and not the modes."""
    target.mkdir()
    names = [path.name for path in source.iterdir()]
    skipped = _NOT_IMPORTED(source, names)
    for name in names:
        path = source / name
        if name in skipped:
            continue
        if path.is_dir():
            _copy_tree(path, target / name)
        elif path.suffix[1:].isalpha():
            status = path.stat()
            shutil.copyfile(path, target / name)
            os.utime(target / name, ns=(status.st_atime_ns, status.st_mtime_ns))


def _module_file(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise Refusal(f'the Python module "{name}" is missing', "Install plruby again with pip.")
    return Path(spec.origin)


def _replace(path: Path, content: bytes) -> None:
    fresh = path.with_name(f".{path.name}.{os.getpid()}")
    fresh.write_bytes(content)
    fresh.replace(path)


@contextmanager
def readable_by_all() -> Iterator[None]:
    mask = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(mask)


def _require_writable(postgres: Postgres) -> None:
    for directory in (postgres.pkglibdir, postgres.sharedir / "extension"):
        if not os.access(directory, os.W_OK):
            raise Refusal(f'cannot write to "{directory}"', "Run the command with sudo.")


def _refuse_namesake(postgres: Postgres) -> None:
    control = postgres.sharedir / "extension" / "plruby.control"
    library = postgres.pkglibdir / "plruby.so"
    if control.exists() and not control.read_bytes().startswith(_CONTROL_MARK.encode()):
        foreign = control
    elif library.exists() and b"plruby.d" not in library.read_bytes():
        foreign = library
    else:
        return
    raise Refusal(
        f'"{foreign}" belongs to another extension named plruby, which runs a Ruby interpreter',
        "The two cannot share a server. Move its functions elsewhere, and remove it the way it "
        "was installed.",
    )
