"""Shared code: finding what a body requires, and taking from it what the body reaches."""
