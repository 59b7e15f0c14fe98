"""ActiveSupport's styles for numbers: `to_s(:delimited)`, `number_to_currency` and the like."""

from __future__ import annotations

from plx_py import diagnostics
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk.dispatch import dispatch

NUMERIC = table("Numeric")
HELPER = table("ActiveSupport::NumberHelper.")

_STYLES = ("delimited", "rounded", "currency", "percentage", "human_size")
_MARKS = 'String separator: ".", String delimiter: "{}"'
_DIGITS = "Integer precision: {}, Boolean significant: {}, Boolean strip_insignificant_zeros: {}"
_PASSED = (
    "separator: separator, delimiter: delimiter, precision: precision, "
    "significant: significant, strip_insignificant_zeros: strip_insignificant_zeros"
)
_DELIMIT = '__sql("String", "plruby.fmt_delimit($0, $1, $2)", text, delimiter, separator)'

NUMERIC.ruby(
    "__delimited",
    f"({_MARKS.format(',')})",
    f"text = self.is_a?(BigDecimal) ? self.to_digits : self.to_s; {_DELIMIT}",
)
NUMERIC.ruby(
    "__rounded",
    f"({_MARKS.format('')}, {_DIGITS.format(3, 'false', 'false')})",
    f"""
    exact = self.is_a?(Float) ? __sql("BigDecimal", "plruby.flo_to_dec($0)", self) : self.to_d
    raise FloatDomainError, exact.to_s unless exact.finite?
    places = precision
    if significant && precision > 0
      exact = exact.__significant(precision)
      places = precision - (exact.zero? ? 1 : exact.exponent)
    end
    exact = exact.round(places, :half_up)
    exact = __sql("BigDecimal", "trim_scale($0)", exact) if strip_insignificant_zeros
    text = exact.to_s
    {_DELIMIT}
    """,
)
NUMERIC.ruby(
    "__currency",
    f'({_MARKS.format(",")}, {_DIGITS.format(2, "false", "false")}, String unit: "$", '
    'String format: "%u%n", String negative_format: nil)',
    f"""
    negative = self < 0 && (precision != 0 || self < -0.5)
    layout = negative ? negative_format || "-" + format : format
    digits = self.abs.__rounded({_PASSED})
    __sql("String", "replace(replace($0, '%n', $1), '%u', $2)", layout, digits, unit)
    """,
)
NUMERIC.ruby(
    "__percentage",
    f'({_MARKS.format("")}, {_DIGITS.format(3, "false", "false")}, String format: "%n%")',
    f"""__sql("String", "replace($0, '%n', $1)", format, self.__rounded({_PASSED}))""",
)
NUMERIC.ruby(
    "__human_size",
    f"({_MARKS.format('')}, {_DIGITS.format(3, 'true', 'true')})",
    f"""
    if self < 1024
      self.to_i == 1 ? "1 Byte" : "#{{self.to_i}} Bytes"
    else
      power = (Math.log(self.to_f) / Math.log(1024)).to_i.clamp(1, 6)
      unit = __sql("String", "substr('KMGTPE', $0::int, 1)", power)
      "#{{(self.to_f / 1024**power).__rounded({_PASSED})}} #{{unit}}B"
    end
    """,
)


def _styled(c: Context, number: Value, style: object, options: list[Value]) -> Value:
    if style not in _STYLES:
        raise c.refuse(
            "this style of number is not supported",
            hint=f"Write one of {', '.join(f':{name}' for name in _STYLES)}, or use format.",
        )
    name = f"__{style}"
    known = [param.name for param in NUMERIC.entries[name][0].params]
    for key in options[0].type.keys if options else ():
        if isinstance(key, tuple) and key[1] not in known:
            raise c.refuse(
                f"the option :{key[1]} is not supported here",
                sqlstate=diagnostics.INVALID_VALUE,
                hint=f"The options are {', '.join(known)}.",
            )
    return dispatch(c, Send(name, number, options, keywords=bool(options)))


@NUMERIC.python("to_s to_fs to_formatted_s", "(Symbol style)")
@NUMERIC.python("to_s to_fs to_formatted_s", "(Symbol style, Shape options)")
def _to_style(c: Context, call: Send) -> Value:
    return _styled(c, call.receiver, call.args[0].literal, call.args[1:])


@HELPER.python(" ".join(f"number_to_{style}" for style in _STYLES), "(Number number)")
@HELPER.python(" ".join(f"number_to_{s}" for s in _STYLES), "(Number number, Shape options)")
def _number_to(c: Context, call: Send) -> Value:
    return _styled(c, call.args[0], call.name.removeprefix("number_to_"), call.args[1:])
