"""The walk over the syntax tree: expressions, statements, calls and inlining."""
