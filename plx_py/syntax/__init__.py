"""Ruby source to a syntax tree. `parser.parse` is the entry point."""
