"""The kinds of type. Each has its own way of being stored, and its own method table."""

from enum import StrEnum


class Kind(StrEnum):
    """A kind's value is its spelling in a method's signature."""

    # No value, or nil.
    NEVER = "Never"
    """The element of a collection that is always empty."""
    NIL = "Nil"

    # Scalars.
    BOOLEAN = "Boolean"
    INTEGER = "Integer"
    BIG = "BigInteger"
    """An Integer that may pass 64 bits."""
    FLOAT = "Float"
    DECIMAL = "BigDecimal"
    RATIONAL = "Rational"
    STRING = "String"
    SYMBOL = "Symbol"
    BYTES = "Bytes"
    """Raw bytes, which are no valid text."""
    DATE = "Date"
    TIME = "Time"
    ZONED_TIME = "ZonedTime"
    """A Time that remembers its zone."""
    DURATION = "Duration"
    ENUM = "Enum"
    OTHER = "Other"
    """Any other SQL type. Ruby may see it as another kind, which `Type.mapped` names."""

    # Collections.
    ARRAY = "Array"
    TUPLE = "Tuple"
    """An Array whose length and each item's type are known."""
    HASH = "Hash"
    SHAPE = "Shape"
    """A Hash whose keys and each value's type are known."""
    SET = "Set"
    RANGE = "Range"
    ENUMERATOR = "Enumerator"
    LAZY = "Lazy"

    # Objects on the heap, as handles.
    SHARED_ARRAY = "SharedArray"
    SHARED_HASH = "SharedHash"
    SHARED_SET = "SharedSet"
    SHARED_STRING = "SharedString"
    SHARED = "SharedInstance"

    INSTANCE = "Instance"
    """Of one of the program's classes or lambdas, with slots for its instance variables."""

    # Values whose class is known only at run time.
    UNION = "Union"
    """One of several types, with slots for each."""
    JSON = "Json"
    UNTYPED = "Untyped"
    """Its SQL type is known only at the first call."""

    COLUMN = "Column"
    """A column that JSON cannot hold, read by a computed name: its JSON, and its class."""

    # Rows and queries.
    ROW = "Row"
    """A row with a slot for each column."""
    COMPOSITE = "Composite"
    """A value of a SQL row type."""
    OPEN_ROW = "OpenRow"
    """A row whose fields are found by name at each call."""
    RECORD = "Record"
    """The plpgsql record inside an OpenRow."""
    RECORDS = "Records"
    """The stored rows of dynamic SQL."""
    QUERY = "Query"
    CURSOR = "Cursor"

    # Classes, as values.
    CLASS = "Class"
    SOME_CLASS = "SomeClass"
    """One that is chosen at run time, by its name."""
    ERROR_CLASS = "ErrorClass"
    """One that is chosen at run time, by its SQLSTATE."""
    JSON_CLASS = "JsonClass"
    """The class of a JSON value."""

    # The library's other classes.
    PROC = "Proc"
    YIELDER = "Yielder"
    ERROR = "Error"
    REGEXP = "Regexp"
    MATCH_DATA = "MatchData"
    TIME_ZONE = "TimeZone"
    DIGEST = "Digest"
    ENCODING = "Encoding"
    IP = "IPAddr"
    PATHNAME = "Pathname"
    URI = "URI"


CLASSES: dict[Kind, tuple[str, ...]] = {
    Kind.NIL: ("NilClass",),
    Kind.INTEGER: ("Integer", "Numeric", "Comparable"),
    Kind.FLOAT: ("Float", "Numeric", "Comparable"),
    Kind.DECIMAL: ("BigDecimal", "Numeric", "Comparable"),
    Kind.ENUM: ("String", "Comparable"),
    Kind.BYTES: ("String", "Comparable"),
    Kind.IP: ("IPAddr", "Comparable"),
    Kind.TUPLE: ("Array", "Enumerable"),
    Kind.SHAPE: ("Hash", "Enumerable"),
    Kind.DURATION: ("ActiveSupport::Duration",),
}
"""Each kind's class and its ancestors, where that is more than the kind's own name."""
CLASSES |= {kind: (kind, "Comparable") for kind in (Kind.STRING, Kind.SYMBOL, Kind.DATE, Kind.TIME)}
CLASSES |= {kind: (kind, "Enumerable") for kind in (Kind.ARRAY, Kind.HASH, Kind.SET, Kind.RANGE)}
CLASSES |= dict.fromkeys((Kind.ENUMERATOR, Kind.QUERY), ("Enumerator", "Enumerable"))
CLASSES |= {
    Kind.LAZY: ("Enumerator::Lazy", "Enumerator", "Enumerable"),
    Kind.PROC: ("Proc",),
    Kind.BIG: CLASSES[Kind.INTEGER],
    Kind.SHARED_ARRAY: CLASSES[Kind.ARRAY],
    Kind.SHARED_HASH: CLASSES[Kind.HASH],
    Kind.SHARED_SET: CLASSES[Kind.SET],
    Kind.SHARED_STRING: CLASSES[Kind.STRING],
}
