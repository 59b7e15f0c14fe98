"""The methods that give another result under `# ruby: 4.0`."""

from __future__ import annotations

from plx_py import types
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import Code, RubyFile
from plx_py.lowering.state.tables import MODERN, Send, Table, table
from plx_py.lowering.state.values import Value, compound, literal, members
from plx_py.lowering.walk import dispatch, inline
from plx_py.types import Kind

RUBY = RubyFile(__file__)
_FIELDS = {name: name for name in ("year", "month", "day", "yday", "wday")}
_CLOCK_FIELDS = _FIELDS | {name: name for name in ("mon", "hour", "min", "sec", "zone")}
_TIMES = "Date Time ZonedTime"


def _changed(
    kinds: str, names: str, signature: str, body: Code | str, *, nil: bool = False
) -> None:
    """Where the signature does not take a call, it goes on to the usual entries."""
    own = Table(kinds)
    own.ruby(names, signature, body, nil=nil)

    def take(c: Context, call: Send) -> Value | None:
        match = dispatch.find(c, [own], call)
        if match and call.receiver.type.nil and call.receiver.slots and not nil:
            return dispatch.split_on_nil(c, call)
        return match and dispatch.apply(c, call, match)

    for name in names.split():
        MODERN.setdefault(name, {}).update(dict.fromkeys(kinds.split(), take))


def _of_text(helper: str, text: str) -> str:
    return f'__sql("String", "plruby.{helper}($0)", {text})'


table("Kernel").ruby("__label", "(Any key)", RUBY("label"))
_changed("Set", "inspect to_s", "()", '"Set[#{map { |x| x.inspect }.join(", ")}]"')
_JSON_SHOWN = _of_text("json_spaced", '__sql("String", "plruby.json_print($0, TRUE)", self)')
_changed("Json", "inspect", "()", _JSON_SHOWN, nil=True)
_changed("Json", "to_s", "()", RUBY("json_to_s"), nil=True)
for _name in ("to_s", "inspect"):
    _text = f"text = __{_name}"
    _spaced = f"is_a?(Hash) || is_a?(Array) ? {_of_text('json_spaced', 'text')} : text"
    _changed("Untyped", _name, "()", f"{_text}; {_spaced}", nil=True)
_changed("String", "to_f", "()", '__sql("Float", "plruby.str_to_f($0)", __whole_point)')
table("String").ruby("__whole_point", "()", RUBY("whole_point"))
_changed(
    "String",
    "humanize",
    "(Boolean capitalize: true, Boolean keep_id_suffix: false)",
    RUBY("humanize"),
)
_changed("String", "titleize titlecase", "(Boolean keep_id_suffix: false)", RUBY("titleize"))
_changed("Nil", "to_query", "(String|Symbol key)", "CGI.escape(key.to_s)")
_changed(
    "Json",
    "to_query",
    "(String|Symbol key = nil)",
    '__sql("String", "plruby.str_query($0, $1, \'\')", self, key)',
    nil=True,
)
_changed("Set", "^", "(Any other)", "theirs = other.to_set; (self | theirs) - (self & theirs)")
_changed("MatchData", "[]", "(Integer start, Integer count)", "to_a[start, count]")
_changed("Json", "=~", "(Regexp pattern)", RUBY("json_match"), nil=True)
_changed("Range", "overlaps?", "(Range other)", "overlap?(other)")
_changed("Range", "size", "()", RUBY("size"))
_changed("MatchData", "__deconstructed", "()", "captures")
_changed(f"MatchData {_TIMES}", "__keyed", "(Any keys)", "deconstruct_keys(keys)")
table("Object").ruby("__deconstructed", "()", "self", nil=True)
table("Object").ruby("__keyed", "(Any keys)", "self", nil=True)


def _shape(named: dict[str, Value]) -> Value:
    keys = tuple(("Symbol", name) for name in named)
    return compound(types.shape(keys, tuple(v.type for v in named.values())), [*named.values()])


def _asked(c: Context, keys: Value) -> list[str] | None:
    keys = keys.known or keys
    if keys.kind == Kind.NIL:
        return None
    names = [key.literal for key in members(c, keys)] if keys.kind == Kind.TUPLE else [None]
    if keys.kind == Kind.ARRAY and keys.type.element is types.NEVER:
        return []
    if not all(isinstance(name, str) for name in names):
        raise c.refuse("deconstruct_keys takes nil or literal Symbols", hint="Write them out.")
    return [*map(str, names)]


@table("Calendar").python("deconstruct_keys", "(Any keys)")
def _fields(c: Context, call: Send) -> Value:
    time, asked = call.receiver, _asked(c, call.args[0])
    known = _FIELDS if time.kind == Kind.DATE else _CLOCK_FIELDS
    if time.kind != Kind.DATE and (asked is None or {"subsec", "dst"} & set(asked)):
        raise c.refuse("a Time's subsec and dst are not supported", hint="Name the other keys.")
    names = [name for name in (known if asked is None else asked) if name in known]
    return _shape({name: c.settle(dispatch.send(c, time, name)) for name in names})


@table("MatchData").python("deconstruct_keys", "(Any keys)")
def _groups(c: Context, call: Send) -> Value:
    match, asked = call.receiver, _asked(c, call.args[0])
    every = c.settle(dispatch.send(c, match, "named_captures"))
    known = [str(key[1]) for key in every.type.keys if isinstance(key, tuple)]
    names = known if asked is None else asked if len(asked) <= len(known) else []
    names = names[: next((n for n, name in enumerate(names) if name not in known), None)]
    source = "every[name]"
    return _shape({n: inline.ruby(c, source, {"every": every, "name": literal(n)}) for n in names})
