"""ActiveSupport's styles for numbers: `to_s(:delimited)`, `number_to_currency` and the like."""

from __future__ import annotations

from plx_py import diagnostics
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value
from plx_py.lowering.walk.dispatch import dispatch

RUBY = RubyFile(__file__)
NUMERIC = table("Numeric")
HELPER = table("ActiveSupport::NumberHelper.")

_STYLES = ("delimited", "rounded", "currency", "percentage", "human_size")
_MARKS = 'String separator: ".", String delimiter: "{}"'
_DIGITS = "Integer precision: {}, Boolean significant: {}, Boolean strip_insignificant_zeros: {}"

NUMERIC.ruby("__delimited", f"({_MARKS.format(',')})", RUBY("digits", "delimit"))
NUMERIC.ruby(
    "__rounded",
    f"({_MARKS.format('')}, {_DIGITS.format(3, 'false', 'false')})",
    RUBY("rounded", "delimit"),
)
NUMERIC.ruby(
    "__currency",
    f'({_MARKS.format(",")}, {_DIGITS.format(2, "false", "false")}, String unit: "$", '
    'String format: "%u%n", String negative_format: nil)',
    RUBY("currency"),
)
NUMERIC.ruby(
    "__percentage",
    f'({_MARKS.format("")}, {_DIGITS.format(3, "false", "false")}, String format: "%n%")',
    RUBY("percentage"),
)
NUMERIC.ruby(
    "__human_size",
    f"({_MARKS.format('')}, {_DIGITS.format(3, 'true', 'true')})",
    RUBY("human_size"),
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
