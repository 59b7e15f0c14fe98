"""Rewrites that make loops fast."""
