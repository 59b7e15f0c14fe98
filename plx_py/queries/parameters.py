"""Ask the server what a statement gives, and as which types its values should go in.

A String goes in as SQL's quoted constants do, as whatever type its place wants. An Integer is
narrowed only where the statement does not resolve otherwise.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import product

from plx_py.catalog import Catalog, Column, ServerError, SqlType
from plx_py.frozen import frozen
from plx_py.queries import Items, Slot, Word

_INDETERMINATE = "42P18"
_ABOUT_TYPES = ("42883", "42725", "42804", "42846", "42809", "42P08", _INDETERMINATE)
_ABOUT_REPEATS = ("42803", "42P10")
_NUMBERS = ("int2", "int4", "int8", "float4", "float8", "numeric", "oid", "regclass")
_STAND_INS = {
    **dict.fromkeys(("smallint", "integer", "bigint"), _NUMBERS),
    "double precision": ("float4", "numeric"),
    "numeric": ("float4",),
    "pg_catalog.jsonb": ("json",),
    "timestamp with time zone": ("timestamp",),
}
_NARROWER = {"bigint": "integer", "double precision": "numeric"}


@frozen
class Argument:
    """A slot's value: its own SQL type, and whether its place should choose another first.

    Two with the same `identity` have the same value.
    """

    type: str
    adapts: bool = False
    identity: Hashable = None


@frozen
class Resolved:
    """`types` has the type that each slot's value must have."""

    columns: tuple[Column, ...] | None
    types: tuple[SqlType, ...]


def resolve(catalog: Catalog, items: Items, arguments: Sequence[Argument]) -> Resolved:
    """Describe a statement, or raise a ServerError whose position is in the Ruby source."""
    try:
        return _resolve(catalog, items, arguments, range(len(arguments)))
    except ServerError as error:
        distinct = list(dict.fromkeys(arguments))
        if error.sqlstate not in _ABOUT_REPEATS or len(distinct) == len(arguments):
            raise
    # GROUP BY and DISTINCT know a repeated expression only if its parameters are the same.
    numbers = [distinct.index(argument) for argument in arguments]
    resolved = _resolve(catalog, items, distinct, numbers)
    return Resolved(resolved.columns, tuple(resolved.types[number] for number in numbers))


def _resolve(
    catalog: Catalog, items: Items, arguments: Sequence[Argument], numbers: Sequence[int]
) -> Resolved:
    """`numbers` says which of the arguments fills each slot."""
    text, places = _render(items, numbers)
    slots = [item for item in items if isinstance(item, Slot)]
    firsts = [slots[numbers.index(number)] for number in range(len(arguments))]
    failure = None
    for chosen in _choices(firsts, arguments):
        try:
            resolved = _widened(catalog, text, chosen, arguments)
            if not any(slot.titles for slot in slots):
                return resolved
            exact = [type.sql for type in resolved.types]
            columns = catalog.describe(_render(untitled(items), numbers)[0], exact).columns
            return Resolved(columns, resolved.types)
        except ServerError as error:
            if error.sqlstate not in _ABOUT_TYPES:
                failure = error
                break
            if failure is None or chosen == [argument.type for argument in arguments]:
                failure = error
    assert failure is not None
    start, position = max(place for place in places if place[0] <= (failure.position or 0))
    offset = 0 if failure.position is None else failure.position - start
    raise ServerError(failure.sqlstate, failure.message, failure.hint, position + offset)


def callees(
    catalog: Catalog, arguments: Sequence[Argument], resolved: Resolved, items: Items
) -> tuple[int, ...]:
    """The OIDs of the functions that a statement calls, with its values typed as `resolved`."""
    typed = list(zip(arguments, resolved.types, strict=True))
    distinct = list(dict.fromkeys(typed))
    text, _ = _render(items, [distinct.index(each) for each in typed])
    return catalog.callees(text, [type.sql for _, type in distinct])


def untitled(items: Items) -> Items:
    """The statement with no result column named after a variable."""
    hidden: list[Word | Slot] = []
    for item in items:
        if isinstance(item, Slot) and item.titles:
            hidden += [Word("COALESCE(", item.position), item, Word(")", item.position)]
        else:
            hidden.append(item)
    return tuple(hidden)


def _render(items: Items, numbers: Sequence[int]) -> tuple[str, list[tuple[int, int]]]:
    """The text with a `$n` for each slot, and where each of its tokens stands in the Ruby."""
    texts = []
    places = []
    length = 0
    pending = iter(numbers)
    for item in items:
        text = f"${next(pending) + 1}" if isinstance(item, Slot) else item.text
        if text.strip():
            places.append((length + len(text) - len(text.lstrip()), item.position))
        texts.append(text)
        length += len(text)
    return "".join(texts), places


def _choices(slots: list[Slot], arguments: Sequence[Argument]) -> Iterator[list[str | None]]:
    """Types for the parameters, the best first. None lets the server infer one."""
    seen = []
    for stiffness, fallback, ranges in product(range(3), range(3), (False, True)):
        chosen: list[str | None] = []
        for slot, argument in zip(slots, arguments, strict=True):
            own = argument.type
            if argument.adapts:
                stiff = stiffness + slot.argument >= 2 or (ranges and own.endswith("range"))
                chosen.append(own if stiff else None)
            else:
                loose = None if own in _STAND_INS or own.endswith("[]") else own
                chosen.append((own, _NARROWER.get(own, own), loose)[fallback])
        if chosen not in seen:
            seen.append(chosen)
            yield chosen


def _widened(
    catalog: Catalog, text: str, chosen: list[str | None], arguments: Sequence[Argument]
) -> Resolved:
    """Describe, and then give its own type back to each value that can keep it."""
    resolved = _describe(catalog, text, chosen, arguments)
    for index, argument in enumerate(arguments):
        if not argument.adapts and chosen[index] != argument.type:
            wider = [*chosen[:index], argument.type, *chosen[index + 1 :]]
            try:
                resolved, chosen = _describe(catalog, text, wider, arguments), wider
            except ServerError:
                continue
    return resolved


def _describe(
    catalog: Catalog, text: str, chosen: list[str | None], arguments: Sequence[Argument]
) -> Resolved:
    """A value whose place infers no type, or an unfit one, goes in as its own."""
    types = list(chosen)
    while True:
        try:
            description = catalog.describe(text, types)
        except ServerError as error:
            named = re.search(r"\$(\d+)", error.message)
            index = int(named[1]) - 1 if named and error.sqlstate == _INDETERMINATE else -1
            if not 0 <= index < len(types) or types[index] is not None:
                raise
            unfit = [index]
        else:
            inferred = enumerate(description.parameters)
            unfit = [i for i, got in inferred if types[i] is None and not _fits(arguments[i], got)]
            if not unfit:
                return Resolved(description.columns, description.parameters)
        for index in unfit:
            types[index] = arguments[index].type


def _fits(argument: Argument, inferred: SqlType) -> bool:
    while inferred.kind == "domain" and inferred.inner:
        inferred = inferred.inner
    if inferred.kind == "pseudo":
        return False
    if argument.type.endswith("[]"):
        if inferred.kind != "array" or inferred.inner is None:
            united = inferred.kind == "multirange" and argument.type.endswith("range[]")
            return united or inferred.builtin in ("json", "jsonb")
        return _fits(Argument(argument.type[:-2], argument.adapts), inferred.inner)
    if argument.type == "pg_catalog.jsonb" and inferred.sql.endswith(".hstore"):
        return True
    return argument.adapts or inferred.builtin in _STAND_INS.get(argument.type, ())
