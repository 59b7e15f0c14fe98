"""The Math module. The server calls the same C library as Ruby, but guards it differently."""

from __future__ import annotations

from plx_py.lowering.state.tables import table

MATH = table("Math.")
_NIL = ("TypeError", "can't convert nil into Float")
_X = "$0::float8"
_WHOLE = (
    "plruby.flo_to_i(CASE WHEN abs($1::float8) < 'Infinity'::float8 THEN $1::float8 "
    "ELSE plruby.fail($1::float8, 'RangeError', 'float out of range of integer') END)"
)

_OF_ONE = {
    name: f"plruby.flo_{name}({_X})" for name in ("sqrt", "cbrt", "exp", "log", "log2", "log10")
}
_OF_ONE |= {
    name: f"{name}({_X})" for name in ("sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh")
}
_OF_ONE |= {
    name: f"{name}(plruby.flo_within({_X}, -1, 1, '{name}'))" for name in ("asin", "acos", "atanh")
}
_OF_ONE["acosh"] = f"acosh(plruby.flo_within({_X}, 1, 'Infinity'::float8, 'acosh'))"
_OF_TWO = {
    "log": f"plruby.flo_div(plruby.flo_log({_X}), plruby.flo_log($1::float8))",
    "atan2": f"atan2({_X}, $1::float8)",
    "hypot": f"plruby.flo_hypot({_X}, $1::float8)",
    "ldexp": f"{_X} * plruby.flo_pow(2::float8, {_WHOLE}::float8)",
}

for _name, _template in _OF_ONE.items():
    MATH.sql(_name, "(Number x) -> Float", _template, on_nil=_NIL)
for _name, _template in _OF_TWO.items():
    MATH.sql(_name, "(Number x, Number y) -> Float", _template, on_nil=_NIL)

MATH.refuse("gamma lgamma", "For a factorial, use (1..n).inject(1, :*).")
MATH.refuse("erf erfc", "From PostgreSQL 16 on, call the SQL function: erf(x).")
MATH.refuse("frexp", "Use Math.log2(x).floor.")
MATH.refuse("pow", "Use the ** operator.")
