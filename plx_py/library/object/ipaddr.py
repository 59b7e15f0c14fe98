"""IPAddr, as an inet without the bits that its prefix masks."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.ir import build
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.convert import convert, converts
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import constant, table
from plx_py.lowering.state.values import Value, literal
from plx_py.types import Type

RUBY = RubyFile(__file__)
IP = table("IPAddr", "Comparable")
_ADDRESS = "host({})::inet"
_NETWORKS = {
    "private?": ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"),
    "loopback?": ("127.0.0.0/8", "::1/128"),
    "link_local?": ("169.254.0.0/16", "fe80::/10"),
    "ipv4_mapped?": ("::ffff:0:0/96",),
}
_OWN, _OTHER = _ADDRESS.format("$0"), _ADDRESS.format("$1")

table("IPAddr.").sql("new", "(String address) -> IPAddr", "plruby.ip_parse($0)")
table("IPAddr.").ruby("new", "(Integer number, Integer family)", RUBY("of_number"))
table("IPAddr.").ruby("new_ntoh", "(Bytes bytes)", RUBY("of_bytes"))
constant("Socket::AF_INET")(lambda _: literal(2))
constant("Socket::AF_INET6")(lambda _: literal(10))
for _name, _networks in _NETWORKS.items():
    IP.sql(f"__{_name}", "() -> Boolean", " OR ".join(f"{_OWN} <<= '{n}'" for n in _networks))
    IP.ruby(_name, "()", f"__{_name} || (__modern? && native.__{_name})")
IP.sql("to_s", "() -> String", "host($0)")
IP.sql("ipv4?", "() -> Boolean", "family($0) = 4")
IP.sql("ipv6?", "() -> Boolean", "family($0) = 6")
IP.ruby("family", "()", "ipv4? ? 2 : 10")
IP.sql("prefix", "() -> Size", "masklen($0)")
IP.sql("mask", "(Integer prefix) -> IPAddr", "plruby.ip_mask($0, $1)")
IP.ruby("mask", "(String mask)", 'IPAddr.new("#{self}/#{mask}")')
IP.sql("__netmask", "() -> IPAddr", "netmask($0)")
IP.ruby("netmask", "()", "__netmask.to_string")
IP.sql("hton", "() -> Bytes", "substr(inet_send($0), 5)")
IP.ruby("to_string", "()", 'ipv4? ? to_s : hton.unpack1("H*").scan(/..../).join(":")')
IP.ruby(
    "to_i", "()", 'ipv4? ? __sql("Integer", "$0 - \'0.0.0.0\'", self) : hton.unpack1("H*").to_i(16)'
)
IP.ruby("inspect", "()", '"#<IPAddr: IPv#{ipv4? ? 4 : 6}:#{to_string}/#{netmask}>"')
IP.ruby("cidr", "()", '"#{self}/#{prefix}"')
IP.ruby(
    "to_json as_json", "()", '__refuse("an IPAddr has no JSON of its own", "Use to_s or cidr.")'
)
IP.ruby("native", "()", '__ipv4_mapped? ? IPAddr.new(hton.bytes.last(4).join(".")) : self')
IP.ruby("reverse", "()", RUBY("reverse"))
IP.sql("succ", "() -> IPAddr", "$0 + 1")
IP.sql("__first", "() -> IPAddr", _OWN)
IP.sql("__last", "() -> IPAddr", _ADDRESS.format("broadcast($0)"))
IP.ruby("to_range", "()", "__first..__last")
IP.sql("include? ===", "(IPAddr other) -> Boolean", "$0 >>= $1")
IP.ruby("include? ===", "(String other)", "include?(IPAddr.new(other))")
IP.ruby("==", "(IPAddr? other)", "!other.nil? && to_s == other.to_s")
IP.ruby("==", "(String|Untyped|Json? other)", RUBY("equal"))
IP.ruby("eql?", "(IPAddr other)", "self == other && prefix == other.prefix")
_SIGN = f"({_OWN} > {_OTHER})::int::int8 - ({_OWN} < {_OTHER})::int"
IP.sql("<=>", "(IPAddr other) -> Integer?", f"CASE WHEN family($0) = family($1) THEN {_SIGN} END")
for _name in ("<", "<=", ">", ">="):
    IP.ruby(_name, "(IPAddr other)", f"(self <=> other) {_name} 0")


@converts("Untyped Json String", "IPAddr")
def _from_text(c: Context, value: Value, to: Type) -> tuple[ir.Expr, ...]:
    return (build.helper("ip_parse", convert(c, value, types.STRING).expr, type=to.sql),)
