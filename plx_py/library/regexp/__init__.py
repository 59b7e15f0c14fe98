"""Regexp and MatchData."""
