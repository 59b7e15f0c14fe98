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
    """A SQL type that has no Ruby class."""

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

    # Values whose class is known only at run time.
    JSON = "Json"
    UNTYPED = "Untyped"
    """Its SQL type is known only at the first call."""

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
    ERROR = "Error"
    REGEXP = "Regexp"
    MATCH_DATA = "MatchData"
    TIME_ZONE = "TimeZone"
    DIGEST = "Digest"
    ENCODING = "Encoding"
    PATHNAME = "Pathname"
    URI = "URI"
