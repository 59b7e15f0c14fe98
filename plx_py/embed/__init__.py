"""The CFFI boundary: the compiler as the server's handler sees it (`ext/core/api.h`)."""
