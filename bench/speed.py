"""Each workload in plruby, PL/Python and PL/Perl, as a ratio to plain plpgsql."""

from __future__ import annotations

import sys
import tomllib
from contextlib import suppress
from functools import partial
from statistics import geometric_mean
from typing import Any

import psycopg

from bench.measure import HERE, Stopwatch, definition, fastest, heading, milliseconds, row

LANGUAGES = ("plpgsql", "plruby", "plpython3u", "plperl")
_SECONDS_EACH = 0.7
Workload = dict[str, Any]


def workloads() -> list[Workload]:
    """A workload that is `like` another takes that one's functions."""
    named: dict[str, Workload] = {}
    for path in sorted((HERE / "workloads").glob("*.toml")):
        for own in tomllib.loads(path.read_text(encoding="utf-8"))["workload"]:
            model = named[own["like"]] if "like" in own else {}
            named[own["name"]] = {**model, **own}
    return list(named.values())


def define(connection: psycopg.Connection[Any], workload: Workload, language: str) -> str:
    """Create the workload's function in this language, and return its name."""
    if language == "plruby" and "recipe" in workload:
        recipe = HERE.parent / "docs" / "recipes" / workload["recipe"]
        connection.execute(recipe.read_bytes())
        return str(workload["function"])
    name = f"in_{language}"
    transform = workload.get("transform", {}).get(language)
    signature = workload["signature"] + (f" TRANSFORM FOR TYPE {transform}" if transform else "")
    connection.execute(f"DROP FUNCTION IF EXISTS {name} CASCADE".encode())
    connection.execute(definition(name, signature, language, workload[language]).encode())
    return name


def _installed(connection: psycopg.Connection[Any]) -> list[str]:
    for extension in ("plpython3u", "plperl", "jsonb_plperl"):
        with suppress(psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile):
            connection.execute(f"CREATE EXTENSION IF NOT EXISTS {extension} CASCADE".encode())
    present = {name for (name,) in connection.execute("SELECT lanname FROM pg_language")}
    return [language for language in LANGUAGES if language in present]


def _times(watch: Stopwatch, workload: Workload, languages: list[str]) -> dict[str, float]:
    results: dict[str, object] = {}

    def run(language: str, name: str) -> float:
        if "before" in workload:
            watch.run(workload["before"].replace("{f}", name))
        seconds, results[language] = watch.run(workload["call"].replace("{f}", name))
        return seconds

    runs = [partial(run, each, define(watch.connection, workload, each)) for each in languages]
    times = fastest(runs, _SECONDS_EACH)
    if any(result != results["plpgsql"] for result in results.values()):
        sys.exit(f"bench: the results of {workload['name']} differ: {results}")
    return dict(zip(languages, times, strict=True))


def report(watch: Stopwatch, pattern: str) -> None:
    languages = _installed(watch.connection)
    heading("Workload", "plpgsql", "plruby", "PL/Python", "PL/Perl")
    ratios: dict[str, dict[str, float]] = {}

    def show(name: str, base: str, of: dict[str, float]) -> None:
        ruby, *others = (f"{of[each]:.2f}" if each in of else "" for each in LANGUAGES[1:])
        row(name, base, f"**{ruby}**", *others)

    def means(names: list[str]) -> dict[str, float]:
        return {each: geometric_mean(ratios[name][each] for name in names) for each in languages}

    for workload in workloads():
        if pattern in (name := workload["name"]):
            times = _times(watch, workload, languages)
            ratios[name] = {each: seconds / times["plpgsql"] for each, seconds in times.items()}
            show(name, milliseconds(times["plpgsql"]), ratios[name])
    if not pattern:
        show("geometric mean", "", means(list(ratios)))
        others = [name for name in ratios if not name.startswith("string of")]
        show("the same without the two strings", "", means(others))
