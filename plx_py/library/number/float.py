"""Float's methods, but for its operators and rounding. The server sorts NaN above Infinity."""

from __future__ import annotations

import math
import sys

from plx_py.lowering.state.tables import constant, table
from plx_py.lowering.state.values import literal

FLOAT = table("Float")

FLOAT.sql("to_i to_int", "() -> Integer", "plruby.flo_to_i($0)")
FLOAT.sql("to_f", "() -> Float", "$0")
FLOAT.sql("to_d", "() -> BigDecimal", "plruby.flo_to_d($0)")
FLOAT.ruby("to_d", "(Integer digits)", "BigDecimal(self, digits)")
FLOAT.sql("next_float", "() -> Float", "plruby.flo_next($0)")
FLOAT.sql("prev_float", "() -> Float", "-plruby.flo_next(-$0)")
FLOAT.refuse("rationalize", "Use to_d for an exact decimal.")

for _inexact in (FLOAT, table("BigDecimal")):
    _inexact.sql("abs magnitude", "() -> Self", "abs($0)")
    _inexact.sql("zero?", "() -> Boolean", "$0 = 0")
    _inexact.sql("negative?", "() -> Boolean", "$0 < 0")
    _inexact.sql("positive?", "() -> Boolean", "$0 > 0 AND $0 <> 'NaN'")
    _inexact.sql("nan?", "() -> Boolean", "$0 = 'NaN'")
    _inexact.sql("finite?", "() -> Boolean", "abs($0) < 'Infinity'")
    _inexact.sql(
        "infinite?", "() -> Integer?", "CASE WHEN abs($0) = 'Infinity' THEN sign($0)::bigint END"
    )

_CONSTANTS = {
    "Float::INFINITY": math.inf,
    "Float::NAN": math.nan,
    "Float::EPSILON": sys.float_info.epsilon,
    "Float::MAX": sys.float_info.max,
    "Float::MIN": sys.float_info.min,
    "Float::DIG": sys.float_info.dig,
    "Float::MANT_DIG": sys.float_info.mant_dig,
    "Math::PI": math.pi,
    "Math::E": math.e,
}


def _define(name: str, value: float) -> None:
    constant(name)(lambda _: literal(value))


for _name, _value in _CONSTANTS.items():
    _define(_name, _value)
