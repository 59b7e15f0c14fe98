"""Ruby's error classes as SQLSTATEs. sql/helpers/00_errors.sql has the same codes."""

from __future__ import annotations

from plx_py.ir.pg_errors import PG_CODES

RUBY_CODES = {
    "RuntimeError": "P0001",
    "ZeroDivisionError": "22012",
    "ArgumentError": "22023",
    "RangeError": "22003",
    "NoMethodError": "22004",
    "TypeError": "RB001",
    "IndexError": "RB002",
    "KeyError": "RB003",
    "StopIteration": "RB004",
    "FrozenError": "RB005",
    "FloatDomainError": "RB006",
    "NoMatchingPatternError": "RB007",
    "NoMatchingPatternKeyError": "RB008",
    "Math::DomainError": "RB009",
    "Date::Error": "RB010",
    "JSON::ParserError": "RB011",
    "JSON::GeneratorError": "RB012",
    "RegexpError": "RB013",
    "UncaughtThrowError": "RB014",
    "NameError": "RB015",
    "StandardError": "RB016",
    "URI::InvalidURIError": "RB017",
    "Exception": "RB018",
    "IOError": "RB019",
    "LocalJumpError": "RB020",
    "IPAddr::InvalidAddressError": "RB021",
    "IPAddr::InvalidPrefixError": "RB022",
    "IPAddr::Error": "RB023",
    "NotImplementedError": "0A000",
    "SystemStackError": "54001",
}
_SUBCLASSES = {
    "RuntimeError": ("FrozenError",),
    "ArgumentError": ("Date::Error", "UncaughtThrowError", "IPAddr::Error"),
    "IPAddr::Error": ("IPAddr::InvalidAddressError",),
    "IPAddr::InvalidAddressError": ("IPAddr::InvalidPrefixError",),
    "RangeError": ("FloatDomainError",),
    "IndexError": ("KeyError", "StopIteration"),
    "NameError": ("NoMethodError",),
    "NoMatchingPatternError": ("NoMatchingPatternKeyError",),
}
_EVERYTHING = ("StandardError", "Exception", "PG::Error", "PG::ServerError")
LINEAGE = " < "
"""Stands before each of the program's classes that an error is of, in its COLUMN field."""
NOT_STANDARD = ("Exception", "NotImplementedError", "SystemStackError")
CLASSES = frozenset((*RUBY_CODES, *PG_CODES, *_EVERYTHING))


def code_of(name: str) -> str:
    """The SQLSTATE that a class is raised with."""
    return RUBY_CODES.get(name) or PG_CODES.get(name) or RUBY_CODES["StandardError"]


def codes_rescued_by(name: str) -> tuple[str, ...]:
    """None at all means every error. A code that ends in 000 stands for its whole family."""
    if name in _EVERYTHING:
        return ()
    below = (code for child in _SUBCLASSES.get(name, ()) for code in codes_rescued_by(child))
    return (code_of(name), *below)


def parent_of(name: str) -> str | None:
    if name in NOT_STANDARD:
        return None if name == "Exception" else "Exception"
    parents = (parent for parent, children in _SUBCLASSES.items() if name in children)
    return next(parents, "Exception" if name == "StandardError" else "StandardError")


def is_a(name: str | None, ancestor: str) -> bool:
    return name is not None and (name == ancestor or is_a(parent_of(name), ancestor))


def no_method_on_nil(name: str) -> str:
    return f"undefined method `{name}' for nil:NilClass"
