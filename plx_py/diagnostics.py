"""The one diagnostic type: a refusal or a warning, with its place and its fix."""

from __future__ import annotations

from collections.abc import Iterable

from plx_py.sources import Source

SYNTAX_ERROR = "42601"
UNSUPPORTED = "0A000"
UNDEFINED_METHOD = "42883"
UNDEFINED_NAME = "42703"
UNDEFINED_CLASS = "42704"
TYPE_MISMATCH = "42804"
UNKNOWN_TYPE = "42P18"
INVALID_DEFINITION = "42P13"
INVALID_VALUE = "22023"
LIMIT_EXCEEDED = "54000"
TOO_COMPLEX = "54001"
WARNING = "01000"


class Diagnostic(Exception):
    """Raised to refuse a body, or collected as a warning.

    `position` is as in `sources`: in the body, it counts characters from 0. The message is short
    and lower-case; the hint and the detail are sentences. Where Ruby would surely raise in its
    place, `raises` has that error's class and message.

    Of one in a library or a file, `via` is the place in the body that led there. `compile_body`
    makes that its `position`, and gives the real place in `elsewhere`. `others` came with it.
    """

    def __init__(
        self,
        message: str,
        position: int | None = None,
        *,
        sqlstate: str = UNSUPPORTED,
        hint: str | None = None,
        detail: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.position = position
        self.sqlstate = sqlstate
        self.hint = hint
        self.detail = detail
        self.raises: tuple[str, str] | None = None
        self.via: int | None = None
        self.elsewhere: tuple[Source, int] | None = None
        self.others: list[Diagnostic] = []

    @property
    def whole_detail(self) -> str | None:
        """For a reader who sees only the body: with the line that it is about."""
        if self.elsewhere is None:
            return self.detail
        source, offset = self.elsewhere
        number = source.line_of(source.base + offset)
        place = f"Line {number} of {source.name}: {source.line(number).strip()[:200]}"
        return f"{place}\n{self.detail}" if self.detail else place


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    """A hint that names the nearest of `known`, if one is near."""
    import difflib  # Only refusals pay for this import.

    near = difflib.get_close_matches(name[:80], sorted(set(known) - {name}), n=1, cutoff=0.72)
    return f'Did you mean "{near[0]}"?' if near else None


def not_immutable(what: str, position: int) -> Diagnostic:
    hint = "An index or a kept plan could hold a stale result. Declare it STABLE or VOLATILE"
    hint += ", or name a zone, as with SET timezone = 'UTC'." if "TimeZone" in what else "."
    message = f"this IMMUTABLE function depends on {what}"
    return Diagnostic(message, position, sqlstate=WARNING, hint=hint)
