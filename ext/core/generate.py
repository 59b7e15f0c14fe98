"""Write the C source of the CFFI embedding core: generate.py HEADER... OUTPUT."""

import contextlib
import io
import sys
from pathlib import Path

from cffi import FFI

*headers, output = sys.argv[1:]
ffi = FFI()
for header in headers:
    ffi.cdef(Path(header).read_text(encoding="utf-8"))
ffi.embedding_api("const PlrubyReply *plruby_core_serve(const PlrubyRequest *);")
ffi.set_source(
    "_plruby_core",
    """
    #include "api.h"
    #include "relay.h"
    int plruby_core_attach(void) { return cffi_start_python(); }
    """,
)
ffi.embedding_init_code("from _plruby_core import ffi")
with contextlib.redirect_stdout(io.StringIO()):
    ffi.emit_c_code(output)
