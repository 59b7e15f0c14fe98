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
LOADED = (
    "active_support base64 bigdecimal cgi date digest erb forwardable json openssl pathname "
    "pp securerandom set singleton time uri zlib"
).split()
"""Those that are always there."""


def is_standard(name: str) -> bool:
    return name in DECLARED or name.partition("/")[0].removesuffix(".rb") in LOADED
