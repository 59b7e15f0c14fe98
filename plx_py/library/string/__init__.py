"""String and Symbol, and the modules that work on text."""
