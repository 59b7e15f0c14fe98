"""Putting the extension into a server: a real one, or a throwaway."""

from __future__ import annotations


class Refusal(Exception):
    """Why a command cannot go on, and the fix."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
