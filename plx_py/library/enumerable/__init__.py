"""Enumerable and Enumerator."""
