"""Symbol's methods. Those that it shares with String word for word stand beside String's."""

from __future__ import annotations

from plx_py.lowering.state.tables import table

SYMBOL = table("Symbol")

SYMBOL.ruby("to_sym intern", "()", "self")
SYMBOL.ruby("name", "()", "to_s.freeze")
SYMBOL.ruby("id2name", "()", "to_s")
SYMBOL.ruby("length size", "()", "to_s.size")
SYMBOL.ruby("empty?", "()", "to_s.empty?")
SYMBOL.ruby("succ next", "()", "to_s.succ.to_sym")
for _name in ("downcase", "upcase", "capitalize", "swapcase"):
    SYMBOL.ruby(_name, "()", f"to_s.{_name}.to_sym")
    SYMBOL.ruby(_name, "(Symbol option)", f"to_s.{_name}(option).to_sym")
for _name in ("casecmp", "casecmp?"):
    SYMBOL.ruby(_name, "(Symbol other)", f"to_s.{_name}(other.to_s)")

SYMBOL.refuse("encoding", "A Symbol is always UTF-8.")
SYMBOL.refuse("to_proc", "Pass it as a block, as in map(&:upcase), or write a lambda.")
