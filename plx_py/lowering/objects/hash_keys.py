"""Telling keys apart as `eql?` does, for a Hash, a Set, `uniq` and `group_by`.

A key's *probe* is the one SQL value that is compared. An Integer, a String or a Symbol is its own
probe. Any other key has a canonical text, which spells what JSON can hold as JSON does.
"""

from __future__ import annotations

import json

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.ir.build import concatenation
from plx_py.ir.template import sql, subquery
from plx_py.lowering.objects import arrays, boundary, erasure, rows
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, unless_nil
from plx_py.lowering.state.values import Value, members
from plx_py.types import Kind, Mixed, Type
from plx_py.types.details import ErasedMix

_TEXTS = types.array(types.STRING)
_CANONICAL = {
    Kind.STRING: "to_jsonb($0)::text",
    Kind.SYMBOL: "':' || to_jsonb($0)::text",
    Kind.INTEGER: "$0::text",
    Kind.BIG: "$0::text",
    Kind.BOOLEAN: "$0::text",
    Kind.FLOAT: "plruby.flo_to_s($0 + 0)",
    Kind.DECIMAL: "'d' || trim_scale($0)::text",
    Kind.DATE: "'@' || to_jsonb($0)::text",
    Kind.TIME: "'t' || encode(timestamptz_send($0::timestamptz), 'hex')",
    Kind.DURATION: "'i' || date_part('epoch', $0)::numeric::text",
    Kind.JSON: "plruby.json_canonical($0)",
}


def is_own_probe(type: Type) -> bool:
    return type.kind in types.SELF_PROBING


def check_known(c: Context, type: Type) -> None:
    """Refuse a key whose class is lost, since keys of two classes are never the same."""
    if isinstance(type.detail, ErasedMix):
        c.facts.learn(erasure.COMPUTES_WITH_MIX)
    if type.kind == Kind.UNTYPED or types.is_erased_scalar(type):
        return
    widened = type.mixed >= Mixed.YES and type.kind in (Kind.STRING, Kind.FLOAT, Kind.DECIMAL)
    if widened or type.mixed is Mixed.OPAQUE or type.kind == Kind.OPEN_ROW:
        raise c.refuse(
            "cannot tell these keys or elements apart, as their class is not known",
            sqlstate=diagnostics.UNKNOWN_TYPE,
            detail='In Ruby 1 and 1.0 are different keys, and so are "a" and :a.',
            hint="Give them all one class, as with .to_s, .to_i or .to_f.",
        )


def canonical(c: Context, value: Value) -> ir.Expr:
    """Text that is never NULL, and the same for two values exactly if they are `eql?`."""
    if value.kind in (Kind.NIL, Kind.NEVER):
        return build.text("null")
    if c.general and value.type.indirect:
        return c.general.key_text(c, value)
    check_known(c, value.type)
    if erasure.is_erased(value):
        text = erasure.restored_or_null(c, value, ir.TEXT, lambda item: canonical(c, item))
        return build.coalesce(text, build.text("null"))
    if value.kind == Kind.UNTYPED:
        text = build.typed(build.helper("any_key", build.classed(value.expr)))
        return build.coalesce(text, build.text("null"))
    as_it_is = value.kind in _CANONICAL or value.kind == Kind.RATIONAL
    value = c.settle(value if as_it_is else boundary.unwrapped(c, value))
    if value.kind == Kind.RATIONAL and value.type.sql:  # As one with two terms is spelled.
        text = sql("'Rational(' || $0::text || ',1)'", value.expr)
    elif value.kind in _CANONICAL:
        text = sql(_CANONICAL[value.kind], value.expr)
    elif value.type.sql:
        text = sql(_CANONICAL[Kind.STRING], ir.Cast(value.expr, ir.TEXT))
    else:
        [text] = unless_nil(value, (_of_collection(c, value),))
    return build.coalesce(text, build.text("null")) if value.type.nil else text


def _of_collection(c: Context, value: Value) -> ir.Expr:
    if value.kind == Kind.ARRAY:
        return sql("'[' || array_to_string($0, ',') || ']'", _canonicals(c, value))
    if value.kind in (Kind.HASH, Kind.SET):
        return _of_keyed(c, value)
    parts = [canonical(c, part) for part in members(c, rows.listed(c, value))]
    labels = [""] * len(parts)
    if value.kind == Kind.SHAPE:
        labels = [_label(key) for key in value.type.keys]
    order = sorted(range(len(parts)), key=lambda n: (len(labels[n].encode()), labels[n].encode()))
    pieces = [p for n in order for p in (build.text(","), build.text(labels[n]), parts[n])]
    ends = {Kind.TUPLE: "[]", Kind.SHAPE: "{}"}.get(value.kind) or (
        f"{value.type.class_name}(",
        ")",
    )
    if value.kind == Kind.CLASS:
        return build.text(value.type.name)
    return concatenation([build.text(ends[0]), *pieces[1:], build.text(ends[1])])


def _label(key: object) -> str:
    assert isinstance(key, tuple)
    return f"{':' * (key[0] == 'Symbol')}{json.dumps(key[1], ensure_ascii=False)}:"


def _of_keyed(c: Context, value: Value) -> ir.Expr:
    """The order of a Hash or Set does not count, so it is spelled in jsonb's."""
    keys, items = (types.array(arg).but(nil=value.type.nil) for arg in (value.type.args * 2)[:2])
    cut = len(keys.slots)
    first = _canonicals(c, Value(keys, value.slots[:cut]))
    second = first
    if value.kind == Kind.HASH:
        second = _canonicals(c, Value(items, value.slots[cut : cut + len(items.slots)]))
    entries = subquery(
        """SELECT pg_catalog.string_agg(_k || ':' || _v, ','
        ORDER BY pg_catalog.octet_length(_k), _k COLLATE "C")
        FROM ROWS FROM (pg_catalog.unnest($0), pg_catalog.unnest($1)) AS _t(_k, _v)""",
        first,
        second,
    )
    opening = build.text("{" if value.kind == Kind.HASH else "Set{")
    return sql("$0 || COALESCE($1, '') || '}'", opening, entries)


def _canonicals(c: Context, array: Value) -> ir.Expr:
    texts = c.temps(_TEXTS, "probes")
    c.assign_all(texts.slots, arrays.empty(_TEXTS).slots)

    def add(item: Value) -> None:
        arrays.append(c, texts, Value(types.STRING, (canonical(c, item),)))

    arrays.walk(c, array, add)
    return texts.expr


def probes(c: Context, array: Value) -> ir.Expr:
    """The probe of each element of a settled Array."""
    return array.expr if is_own_probe(array.type.element) else _canonicals(c, array)


def comparable(c: Context, array: Value) -> ir.Expr:
    """As `probes`, for a helper that groups them."""
    element = array.type.element
    check_known(c, element)
    if element.kind in (
        Kind.INTEGER,
        Kind.NEVER,
        Kind.BOOLEAN,
        Kind.DATE,
        Kind.TIME,
        Kind.DECIMAL,
        Kind.ENUM,
    ):
        return array.expr
    return ir.Unary('COLLATE "C"', probes(c, array))


def probe(c: Context, stored: Type, key: Value) -> tuple[ir.Expr, ir.Expr] | None:
    """A settled key's probe among keys of type `stored`, and a test that it could be one of them.

    None if it cannot be.
    """
    check_known(c, stored)
    if stored is types.NEVER:
        return None
    if key.kind == Kind.UNTYPED and stored.sql and stored.kind != Kind.JSON:
        key = c.settle(convert(c, key, stored))
    elif erasure.is_erased(key) and is_own_probe(stored):
        key = erasure.as_json(c, key)
    labelled = {key.kind, stored.kind} & {Kind.ENUM, Kind.OTHER}
    if labelled and key.kind in (Kind.ENUM, Kind.OTHER, Kind.SYMBOL):
        texts = stored if stored.kind in (Kind.STRING, Kind.SYMBOL) else types.STRING
        key = Value(texts.but(nil=key.type.nil), (build.cast(key.expr, ir.TEXT),))
    if not is_own_probe(stored):
        return canonical(c, key), build.TRUE
    if key.kind == Kind.NIL:
        return build.null(stored.sql), build.TRUE
    check_known(c, key.type)
    if key.kind == Kind.JSON and stored.kind != Kind.SYMBOL:
        fits = (
            "plruby.json_is_int($0)"
            if stored.kind == Kind.INTEGER
            else "jsonb_typeof($0) = 'string'"
        )
        read = "$0::int8" if stored.kind == Kind.INTEGER else "$0 #>> '{}'"
        known = c.freeze(sql(f"CASE WHEN {fits} THEN {read} END", key.expr), _sql_of(stored))
        return known, sql("$0 IS NOT NULL OR $1 IS NULL", known, key.expr)
    if (key.kind, stored.kind) == (Kind.BIG, Kind.INTEGER):
        small = sql("$0 >= - 9223372036854775807 - 1 AND $0 <= 9223372036854775807", key.expr)
        known = c.freeze(build.case(small, build.cast(key.expr, ir.BIGINT)), ir.BIGINT)
        return known, sql("$0 IS NOT NULL OR $1 IS NULL", known, key.expr)
    if key.kind == stored.kind:
        return key.expr, build.TRUE
    if key.type.nil and stored.nil:
        return build.null(stored.sql), sql("$0 IS NULL", key.slots[key.type.presence])
    return None


def _sql_of(stored: Type) -> str:
    return ir.BIGINT if stored.kind == Kind.INTEGER else ir.TEXT
