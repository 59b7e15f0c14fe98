"""The sizes past which a body is refused. docs/language.md lists them."""

SOURCE_BYTES = 1_000_000
NESTING = 200
"""Of the Ruby syntax tree. Operator chains, method chains and `elsif` count too."""
INLINED_CALLS = 2_000
INLINED_NODES = 25_000
"""Ruby expressions compiled on behalf of inlined methods, lambdas and `ensure` clauses."""
SQL_DEPTH = 1_000
"""Of a SQL literal's syntax tree."""
SQL_TOKENS = 20_000
"""In one SQL literal."""
COLLECTION_DEPTH = 4
"""Of Arrays and Hashes inside each other."""
PYTHON_FRAMES = 12_000
"""The recursion limit that the passes need for a body at these limits."""
