"""The names that `require` knows without a library of the user's."""

DECLARED = {
    "csv": "CSV",
    "delegate": "SimpleDelegator",
    "observer": "Observable",
    "ostruct": "OpenStruct",
    "prime": "Prime",
    "strscan": "StringScanner",
    "tsort": "TSort",
}
"""The libraries that declare a class, in the general model."""
IMPLIED = ("csv", "ostruct")
"""Those that naming their class requires."""
LOADED = (
    "active_support base64 bigdecimal cgi date digest erb forwardable ipaddr json openssl pathname "
    "pp securerandom set singleton time uri zlib"
).split()
"""Those that are always there."""


def is_standard(name: str) -> bool:
    return name in DECLARED or name.partition("/")[0].removesuffix(".rb") in LOADED
