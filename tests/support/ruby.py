"""Real Ruby as the oracle: one process, which answers for as long as the tests run."""

import base64
import datetime
import json
import os
import select
import subprocess
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

TIMEOUT = 60


@dataclass(frozen=True)
class Raised:
    """A Ruby exception: its class, then that class's ancestors."""

    classes: tuple
    message: str

    def __repr__(self):
        return f"<{self.classes[0]}: {self.message}>"


@dataclass(frozen=True)
class Other:
    """A Ruby value that SQL has no type for, as `inspect` shows it."""

    text: str


class Ruby:
    def __init__(self, *, active_support=False):
        self._command = ["ruby", "-W0", "-EUTF-8", Path(__file__).with_name("oracle.rb")]
        self._command += ["--active-support"] if active_support else []
        self._process = None

    def run(self, body, names=(), calls=((),)):
        """Call the body once for each list of arguments, and give each value or `Raised`."""
        return [
            _decode(answer["value"])
            if "value" in answer
            else Raised(tuple(answer["classes"]), answer["message"])
            for answer in self._ask(body, names, calls)
        ]

    def overflows(self, body, names, call):
        """Whether the call meets an Integer past 64 bits, if only on the way to its answer."""
        return self._ask(body, names, [call], overflow=True)

    def _ask(self, body, names, calls, **options):
        if self._process is None:
            environment = {**os.environ, "TZ": "UTC", "LC_ALL": "C.UTF-8"}
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._process = subprocess.Popen(self._command, env=environment, **pipes)
        spelled = [", ".join(map(literal, arguments)) for arguments in calls]
        job = {"names": list(names), "body": body, "calls": spelled, **options}
        self._process.stdin.write(json.dumps(job).encode() + b"\n")
        self._process.stdin.flush()
        ready, _, _ = select.select([self._process.stdout], [], [], TIMEOUT)
        line = self._process.stdout.readline() if ready else b""
        if not line:
            self.close()
            raise RuntimeError(f"Ruby gave no answer for:\n{body}")
        return json.loads(line)

    def eval(self, body):
        return self.run(body)[0]

    def keep(self, body):
        """Run a body whose classes and globals later ones can see."""
        assert "value" in self._ask(body, (), [()], lasting=True)[0]

    def close(self):
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None


def literal(value):
    """Spell a Python value in Ruby."""
    match value:
        case None:
            return "nil"
        case bool():
            return str(value).lower()
        case float() if value != value or abs(value) == float("inf"):
            return "Float::NAN" if value != value else f"{'-' * (value < 0)}Float::INFINITY"
        case int() | float():
            return repr(value)
        case Decimal():
            return f'BigDecimal("{value}")'
        case str():
            return '"' + "".join(f"\\u{{{ord(character):x}}}" for character in value) + '"'
        case datetime.datetime():
            aware = value if value.tzinfo else value.replace(tzinfo=datetime.UTC)
            return f'Time.iso8601("{aware.isoformat()}").utc'
        case datetime.date():
            return f'Date.iso8601("{value}")'
        case datetime.timedelta():
            return f"({value.days}.days + {value.seconds}.seconds)"
        case list() | tuple():
            return f"[{', '.join(map(literal, value))}]"
        case dict():
            pairs = (f"{literal(key)} => {literal(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
    raise TypeError(f"{value!r} has no Ruby spelling")


def _duration(parts):
    """As psycopg loads an interval: 30 days a month, 365 a year."""
    years, months = divmod(abs(total := 12 * parts.pop("years", 0) + parts.pop("months", 0)), 12)
    days = (365 * years + 30 * months) * (1 if total > 0 else -1)
    return datetime.timedelta(days=days) + datetime.timedelta(**parts)


_DECODERS = {
    "string": lambda text: base64.b64decode(text).decode(errors="surrogateescape"),
    "float": float,
    "decimal": Decimal,
    "time": datetime.datetime.fromisoformat,
    "date": datetime.date.fromisoformat,
    "duration": _duration,
    "array": lambda items: [_decode(item) for item in items],
    "hash": lambda pairs: {key: _decode(item) for key, item in pairs},
    "other": Other,
}


def _decode(value):
    return _DECODERS[value[0]](value[1]) if isinstance(value, list) else value
