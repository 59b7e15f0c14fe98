"""Lambdas and procs."""
