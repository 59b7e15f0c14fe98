"""Loops that become one query."""
