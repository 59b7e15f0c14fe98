"""Code that is compiled once and called, with a stack of its own: recursion, and large methods."""
