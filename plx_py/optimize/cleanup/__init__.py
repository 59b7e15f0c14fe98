"""Rewrites that every body gets, to make it readable."""
