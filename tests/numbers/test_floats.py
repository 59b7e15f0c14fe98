"""Floats print and round as Ruby's do, on random bits and on decimals that are nearly ties."""

import math
import random
import struct

import pytest


def floats(count):
    draw = random.Random(count)
    kinds = (
        lambda: struct.unpack("d", draw.randbytes(8))[0],
        lambda: float(f"{draw.randint(-99999, 99999)}5e-{draw.randint(1, 7)}"),
        lambda: float(f"{draw.randint(-999, 999)}e{draw.randint(-20, 25)}"),
        lambda: 2.0 ** draw.randint(-1074, 1023),
        lambda: (draw.random() - 0.5) * 10 ** draw.randint(-6, 17),
    )
    edges = [5e-324, 1e23, 1e15, 1e16, 2.0**53, 1.7976931348623157e308, 0.49999999999999994]
    return edges + [x for n in range(count) if math.isfinite(x := kinds[n % len(kinds)]())]


@pytest.mark.parametrize("digits", [1, 0, -15])
def test_to_s_ignores_extra_float_digits(db, agrees, digits):
    db.execute(f"SET extra_float_digits = {digits}")
    agrees("(x float8) RETURNS text", "x.to_s", *floats(400))


@pytest.mark.parametrize(
    "body",
    [
        'format("%.2f %.0f %.5f %e %.3e %g %.5g", x, x, x, x, x, x, x)',
        '"#{x.round(1)} #{x.round(3)} #{x.round(9)} #{x.floor(2)} #{x.ceil(2)}"',
        '"#{x.round(2, half: :even)} #{x.round(2, half: :down)} #{x.truncate(4)}"',
        '"#{x % 0.3} #{x % -7} #{x.next_float} #{Math.cbrt(x)}"',
        'x.to_d.to_s("F")',
    ],
)
def test_agrees_with_ruby(agrees, body):
    agrees("(x float8) RETURNS text", body, *floats(300))
