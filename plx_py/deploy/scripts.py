"""The extension's scripts, put together from `sql/`."""

from __future__ import annotations

from pathlib import Path

from plx_py.deploy import files, helpers, native

_GUARD = '\\echo Use "{}" to load this file. \\quit\n'


def extension_scripts(directory: Path = files.SQL) -> dict[str, str]:
    """By file name: what CREATE EXTENSION runs, and an update from each earlier release.

    An update defines every helper and function again, so it needs no list of what has changed.
    """

    def read(name: str | Path) -> str:
        return (directory / name).read_text(encoding="utf-8")

    version = files.version()
    shared = "\n".join(
        f"DO $$ BEGIN {each.repeatable_sql} END $$;" if each.kind == "type" else each.repeatable_sql
        for each in helpers.load(directory)
    )
    take_over = read("take_over.sql").replace("@version_pattern@", helpers.VERSION_PATTERN)
    own = read("plruby.sql") + native.script(directory)
    scripts = {
        version: [
            _GUARD.format("CREATE EXTENSION plruby"),
            *(read("create.sql"), shared, take_over, own),
        ]
    }
    updates = sorted(directory.glob("updates/*.sql"), key=_release)
    for index, path in enumerate(updates):
        scripts[f"{path.stem}--{version}"] = [
            _GUARD.format("ALTER EXTENSION plruby UPDATE"),
            *(shared, own, *map(read, updates[index:])),
        ]
    return {f"plruby--{name}.sql": "\n".join(parts) for name, parts in scripts.items()}


def _release(path: Path) -> list[int]:
    return [int(part) for part in path.stem.split(".")]
