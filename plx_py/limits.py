"""The sizes past which a body is refused. docs/language.md lists them."""

SOURCE_BYTES = 1_000_000
NESTING = 200
"""Of the Ruby syntax tree. Operator chains, method chains and `elsif` count too."""
INLINED_CALLS = 2_000
INLINED_NODES = 25_000
"""Ruby expressions compiled on behalf of inlined methods, lambdas and `ensure` clauses."""
GENERAL_NODES = 200_000
"""As INLINED_NODES, in a body with classes, recursion or shared objects."""
CALL_CHAIN = 300
"""Methods, the library's too, that call each other without recursion."""
CALL_DEPTH = 15_000
"""Of recursive calls at run time. Ruby's own stack holds about 10,000."""
CLASSES_IN_ONE_PLACE = 200
"""Types of value in one variable or collection. Objects on the heap count as one."""
LIBRARIES = 1_000
"""And files, that one body requires, by way of others too."""
SQL_DEPTH = 1_000
"""Of a SQL literal's syntax tree."""
SQL_TOKENS = 20_000
"""In one SQL literal."""
COLLECTION_DEPTH = 4
"""Of Arrays and Hashes inside each other."""
PYTHON_FRAMES = 12_000
"""The recursion limit that the passes need for a body at these limits."""
