"""The methods of File and Pathname that treat a path as text."""

from __future__ import annotations

from plx_py import ir, types
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, scalar
from plx_py.types import Kind

FILE = table("File.")
PATHNAME = table("Pathname")
_TYPE = types.make(Kind.PATHNAME, ir.TEXT)

FILE.sql("basename", '(String path, String suffix = "") -> String', "plruby.str_basename($0, $1)")
FILE.sql("extname", "(String path) -> String", "plruby.str_extname($0)")
FILE.sql("dirname", "(String path) -> String", "plruby.str_dirname($0)")
FILE.sql("join", "(Array[String] parts) -> String", "plruby.str_join_path($0)")
FILE.ruby("join", "(*String parts)", "File.join(parts)")
FILE.ruby("join", "(String first, *String parts)", "File.join([first] + parts)")
FILE.ruby("split", "(String path)", "[File.dirname(path), File.basename(path)]")
FILE.ruby("absolute_path?", "(String path)", 'path.start_with?("/")')
FILE.sql(
    "expand_path", '(String path, String base = "") -> String', "plruby.str_expand_path($0, $1)"
)


@table("Kernel").python("Pathname", "(String|Pathname path)", lazy=True)
@table("Pathname.").python("new", "(String|Pathname path)", lazy=True)
def _pathname(c: Context, call: Send) -> Value:
    return scalar(_TYPE, call.args[0].expr)


PATHNAME.sql("to_s to_path", "() -> String", "$0")
PATHNAME.sql("inspect", "() -> String", "'#<Pathname:' || $0 || '>'")
PATHNAME.sql("cleanpath", "() -> Self", "plruby.str_clean_path($0)")
PATHNAME.sql("basename", '(String suffix = "") -> Self', "plruby.str_basename($0, $1)")
PATHNAME.sql("dirname", "() -> Self", "plruby.str_dirname($0)")
PATHNAME.sql("extname", "() -> String", "plruby.str_extname($0)")
PATHNAME.sql("+ / join", "(String|Pathname path) -> Self", "plruby.str_append_path($0, $1)")
PATHNAME.ruby(
    "join", "(String|Pathname one, String|Pathname other)", "self + (Pathname(one) + other)"
)
PATHNAME.ruby("parent", "()", 'self + ".."')
PATHNAME.ruby("absolute?", "()", 'to_s.start_with?("/")')
PATHNAME.ruby("relative?", "()", "!absolute?")
PATHNAME.ruby("==", "(Any other)", "other.is_a?(Pathname) && to_s == other.to_s")
PATHNAME.ruby("<=>", "(Pathname other)", 'to_s.split("/", -1) <=> other.to_s.split("/", -1)')
PATHNAME.ruby(
    "each_filename", "() {}", 'to_s.split("/").each { |name| yield name unless name.empty? }; nil'
)

for _owner in (FILE, PATHNAME):
    _owner.refuse(
        "open read readlines write exist? file? directory? size delete realpath",
        "A function has no access to files, and can only treat a path as text.",
    )
