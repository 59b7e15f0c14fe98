"""Decodes numbers and the backslash escapes of double-quoted text."""

from __future__ import annotations

import re

from plx_py.diagnostics import LIMIT_EXCEEDED, Diagnostic
from plx_py.syntax.scanner import syntax_error

_SIMPLE = dict(zip("ntrfvaebs", "\n\t\r\f\v\a\x1b\b ", strict=True))
_BASES = {"x": 16, "b": 2, "o": 8, "d": 10}
_NUMBER_LENGTH = 1000
_MAX_CODE_POINT = 0x10FFFF


def number(text: str, position: int) -> int | float:
    if len(text) > _NUMBER_LENGTH:
        raise Diagnostic(
            f"number is longer than {_NUMBER_LENGTH} characters", position, sqlstate=LIMIT_EXCEEDED
        )
    try:
        if text[0] == "0" and len(text) > 1 and text[1] not in ".eE":
            base = _BASES.get(text[1].lower())
            if base is None:
                return int(text, 8)
            if not text[2:].lower().startswith("0b") or base != 2:
                return int(text[2:], base)
        return int(text) if text.replace("_", "").isdigit() else float(text)
    except ValueError:
        octal = text[0] == "0" and text.isdigit()
        hint = "A leading 0 makes a number octal." if octal else None
        raise syntax_error(f'invalid number "{text}"', position, hint) from None


def escape(source: str, start: int) -> tuple[str, int]:
    """The text of the escape whose backslash is at `start`, and where the escape ends."""
    letter = source[start + 1 : start + 2]
    if letter in _SIMPLE:
        return _SIMPLE[letter], start + 2
    if letter == "u":
        text, end = _unicode(source, start)
    elif letter in "01234567xcCM":
        text, end = _bytes(source, start)
    else:
        return letter, start + 2
    if "\0" in text:
        raise nul_refusal(start)
    return text, end


def as_bytes(written: str) -> bytes:
    """The content of a double-quoted literal without interpolation, which need not be text."""
    data, at = bytearray(), 0
    while at < len(written):
        if written[at] != "\\":
            data += written[at].encode()
            at += 1
        elif written[at + 1] in "01234567xcCM":
            byte, at = _byte(written, at + 1, "")
            data.append(byte)
        else:
            text, at = escape(written, at)
            data += text.encode()
    return bytes(data)


def nul_refusal(position: int) -> Diagnostic:
    return Diagnostic(
        "a string cannot contain a NUL character",
        position,
        hint="PostgreSQL's text cannot hold one. Use another separator, or bytea in SQL.",
    )


def _unicode(source: str, start: int) -> tuple[str, int]:
    pattern = r"([0-9a-fA-F]{4})|\{([0-9a-fA-F \t\r\f\v]*)\}"
    match = re.compile(pattern).match(source, start + 2)
    if not match:
        raise syntax_error("invalid Unicode escape", start, r"Write \u00e9 or \u{1f600}.")
    characters = []
    for digits in (match[1] or match[2]).split():
        code = int(digits[:7], 16)
        if len(digits) > 6 or code > _MAX_CODE_POINT or 0xD800 <= code <= 0xDFFF:
            raise syntax_error("invalid Unicode code point", start)
        characters.append(chr(code))
    return "".join(characters), match.end()


def _bytes(source: str, start: int) -> tuple[str, int]:
    """One character, which takes several byte escapes in a row unless it is ASCII."""
    lead, end = _byte(source, start + 1, "")
    data = bytearray([lead])
    length = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)
    while len(data) < length and source.startswith("\\", end):
        byte, end = _byte(source, end + 1, "")
        data.append(byte)
    try:
        return data.decode("utf-8"), end
    except UnicodeDecodeError:
        raise Diagnostic(
            "a string must be valid UTF-8",
            start,
            hint=r"Write the character itself, or its code point as in \u00e9.",
        ) from None


def _byte(source: str, position: int, modifiers: str) -> tuple[int, int]:
    """The byte of the escape after a backslash. `modifiers` are the \\C and \\M around it."""
    pattern = r"([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(c|C-|M-)([\x00-\x7f])|([^xuCMc\x80-\xff])"
    match = re.compile(pattern).match(source, position)
    if not match or not match[0].isascii() or (match[3] and match[3][0].upper() in modifiers):
        raise syntax_error("invalid escape sequence", position - 1)
    end = match.end()
    if match[1] or match[2]:
        return (int(match[1], 8) & 0xFF if match[1] else int(match[2], 16)), end
    if match[5]:
        return ord(_SIMPLE.get(match[5], match[5])), end
    modifier, code = match[3][0].upper(), ord(match[4])
    if match[4] == "\\":
        code, end = _byte(source, end, modifiers + modifier)
    elif match[4] == "?" and modifier == "C":
        return 0x7F, end
    elif source.startswith("\r\n", end - 1):
        code, end = ord("\n"), end + 1
    return (code | 0x80 if modifier == "M" else code & 0x9F), end
