"""Kernel: the calls that have no receiver."""
