"""How types meet in the general model, where every value keeps its class.

Types of one class share a layout, and a handle takes in the values of its class. Unlike classes
make a Union.
"""

from __future__ import annotations

from collections.abc import Iterable

from plx_py import limits
from plx_py.diagnostics import LIMIT_EXCEEDED, Diagnostic
from plx_py.types.details import Collections, Nominal
from plx_py.types.joins import join_alike, unite
from plx_py.types.kinds import Kind
from plx_py.types.model import (
    BIG,
    CONTENTS,
    HANDLES,
    NEVER,
    NIL,
    ROWS,
    SHARED_AS,
    Mixed,
    Type,
    handle,
    is_erased_scalar,
    make,
)

_FAMILIES = {Kind.BIG: Kind.INTEGER, Kind.ZONED_TIME: Kind.TIME}
_FAMILIES |= {kind: CONTENTS[shared] for kind, shared in SHARED_AS.items()} | CONTENTS
_FAMILIES |= dict.fromkeys(ROWS, Kind.ROW)
IN_JSON = (Kind.INTEGER, Kind.BOOLEAN)


def family(type: Type) -> str:
    """The same for two types of one Ruby class. All objects on the heap are one family."""
    if isinstance(type.detail, Nominal):
        on_heap = type.kind == Kind.INSTANCE and type.detail.on_heap
        return Kind.SHARED if on_heap else f"{type.kind} {type.detail.number:05}"
    return f"Class {type.name}" if type.kind == Kind.CLASS else _FAMILIES.get(type.kind, type.kind)


def members(type: Type) -> list[Type]:
    """What a value of this type may be, other than nil."""
    if type.kind == Kind.UNION:
        return [arg.not_nil for arg in type.args]
    return [] if type.not_nil is NEVER else [type.not_nil]


def union(types: Iterable[Type]) -> Type:
    """Of types that are not nil, and no two of which share a layout."""
    ordered = sorted(types, key=lambda type: (family(type), type.name, type.serial))
    if len(ordered) < 2:
        return ordered[0] if ordered else NEVER
    if len(ordered) > limits.CLASSES_IN_ONE_PLACE:
        raise Diagnostic(
            f"values of more than {limits.CLASSES_IN_ONE_PLACE} types meet here",
            sqlstate=LIMIT_EXCEEDED,
            hint="Keep unlike values in separate variables.",
        )
    return make(Kind.UNION, args=tuple(type.or_nil for type in ordered))


def join(a: Type, b: Type) -> Type | None:
    if _has_no_class(a) or _has_no_class(b) or _is_label(a, b) or _is_label(b, a):
        return join_alike(a, b)
    if any(x.kind == Kind.JSON and y.kind in IN_JSON for x, y in ((a, b), (b, a))):
        return join_alike(a, b)
    found: list[Type] = []
    for type in map(current, (*members(a), *members(b))):
        for n, other in enumerate(found):
            if met := of_one_class(other, type):
                found[n] = met
                break
        else:
            found.append(type)
    plain = [type for type in found if type.kind != Kind.JSON or type.mixed is Mixed.OPAQUE]
    regions = (each for type in plain for each in type.targets) if len(plain) < len(found) else ()
    json = next(
        (each.json for each in regions if isinstance(each, Collections) and each.json), None
    )
    return join(union(plain), json) if json else union(found)


def _has_no_class(type: Type) -> bool:
    return type.kind in (Kind.UNTYPED, Kind.OPEN_ROW, Kind.CURSOR) or is_erased_scalar(type)


def _is_label(label: Type, text: Type) -> bool:
    if label.kind == Kind.ENUM or label.mapped == Kind.STRING:
        return text.kind in (Kind.STRING, Kind.SYMBOL)
    viewed = (Kind.HASH, Kind.BYTES, Kind.IP, Kind.RANGE)
    return label.mapped in viewed and label.mapped == family(text)


def current(type: Type) -> Type:
    """A type from before its class was put on the heap, as it is now."""
    moved = type.kind == Kind.INSTANCE and isinstance(type.detail, Nominal) and type.detail.on_heap
    return handle(Kind.SHARED, type.detail) if moved and type.detail else type


def of_one_class(a: Type, b: Type) -> Type | None:
    """The layout that holds both, if they are of one class and there is one."""
    if a is b or family(a) != family(b):
        return a if a is b else None
    a, b = current(a), current(b)
    if a.kind in HANDLES or b.kind in HANDLES:
        return handle(a.kind if a.kind in HANDLES else b.kind, *a.targets, *b.targets)
    if Kind.BIG in (a.kind, b.kind):
        return BIG
    if a.kind == Kind.INSTANCE:
        ours, theirs = (dict(zip(t.keys, t.args, strict=True)) for t in (a, b))
        keys = tuple(ours | theirs)
        args = tuple(unite(ours.get(key, NIL), theirs.get(key, NIL)) for key in keys)
        return make(Kind.INSTANCE, "", args, keys, a.detail)
    met = join_alike(a, b)
    if met and a.kind == Kind.RANGE and any(arg.kind == Kind.UNION for arg in met.args):
        return None
    return met and met.not_nil
