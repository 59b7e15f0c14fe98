"""The recipes that touch no table."""

from datetime import UTC, datetime
from fractions import Fraction

import psycopg
import pytest


def test_split_bill(db, recipe):
    db.execute(recipe("split_bill"))

    def split(total, weights):
        return db.value("SELECT split_bill(%s, %s::int[])", total, weights)

    assert split(100, [1, 1]) == [50, 50]
    assert split(100, [1, 1, 1]) == [34, 33, 33]
    assert split(100, [2, 1]) == [67, 33]
    assert split(100, [1, 2]) == [33, 67]
    assert split(10, [0, 1, 1]) == [0, 5, 5]
    assert split(0, [1, 2]) == [0, 0]
    for total, weights in [
        (1999, [3, 7, 11]),
        (1000, [1, 2, 4]),
        (500, [1, 2, 3, 4]),
        (997, [5, 3, 2]),
        (123456789, [17, 19, 23, 29, 31]),
    ]:
        shares = split(total, weights)
        assert sum(shares) == total
        for share, weight in zip(shares, weights, strict=True):
            assert type(share) is int
            assert abs(share - Fraction(total * weight, sum(weights))) < 1
    for arguments in ["10, '{}'", "10, '{1,-1}'", "10, '{0,0}'", "10.5, '{1,1}'", "-1, '{1,1}'"]:
        assert db.error(f"SELECT split_bill({arguments})").sqlstate == "22003"


def test_safe_redirect(db, recipe):
    db.execute(recipe("safe_redirect"))
    kept = ["/settings", "/a?b=1", "https://good.com/x", "https://GOOD.com/x", "http://good.com:81"]
    refused = [
        "https://evil.com/",
        "javascript:alert(1)",
        "data:text/html,hi",
        "ftp://good.com/x",
        "//evil.com",
        "/\\evil.com",
        "\\\\evil.com",
        "/\t/evil.com",
        "  https://evil.com",
        "http:evil.com",
        "https://good.com.evil.com/",
        "https://good.com@evil.com/",
        "https://good.com:1@evil.com/",
        "https://evil.com/good.com",
        "evil\n/ok",
        "",
        None,
    ]
    got = db.column("SELECT safe_redirect(unnest(%s::text[]), '{good.com}')", kept + refused)
    assert got == kept + ["/"] * len(refused)


def test_resolve_upload(db, recipe):
    db.execute(recipe("resolve_upload"))
    for folder, name, path in [
        ("/srv/uploads", "a.txt", "/srv/uploads/a.txt"),
        ("/srv/uploads/", "a.txt", "/srv/uploads/a.txt"),
        ("/srv/uploads", "report.final.pdf", "/srv/uploads/report.final.pdf"),
        ("/srv/uploads", "a/./b/../c", "/srv/uploads/a/c"),
    ]:
        assert db.value("SELECT resolve_upload(%s, %s)", folder, name) == path
    escapes = ["../../etc/passwd", "a/../../secret", "/etc/passwd", "../uploads-evil/x", "..\\x"]
    for name in [*escapes, "", ".", "a/.."]:
        assert db.error("SELECT resolve_upload('/srv/uploads', %s)", name).sqlstate == "22023"
    assert db.error(r"SELECT resolve_upload('/srv/uploads', E'a.txt\x00.png')").sqlstate == "22021"
    with pytest.raises(psycopg.DataError):
        db.value("SELECT resolve_upload('/srv/uploads', %s)", "a.txt\0.png")


def test_render_comment(db, recipe):
    db.execute(recipe("render_comment"))
    for comment, html in {
        "hello there": "hello there",
        "**hi** and **bye**": "<strong>hi</strong> and <strong>bye</strong>",
        "[x](https://a.com)": '<a href="https://a.com">x</a>',
        "[x](mailto:a@b.c)": '<a href="mailto:a@b.c">x</a>',
        "[x](https://a.com/**b**)": '<a href="https://a.com/%2A%2Ab%2A%2A">x</a>',
        "a & b": "a &amp; b",
        "<script>alert(1)</script>": "&lt;script&gt;alert(1)&lt;/script&gt;",
        "<img src=x onerror=alert(1)>": "&lt;img src=x onerror=alert(1)&gt;",
        "[x](javascript:alert(1))": "x)",
        "[x](JaVaScRiPt:alert(1))": "x)",
        "[x](data:text/html,hi)": "x",
        '[x](https://a.com" onmouseover="alert(1))': "x)",
        '[x](https://a.com"onclick="y)': '<a href="https://a.com&quot;onclick=&quot;y">x</a>',
    }.items():
        assert db.value("SELECT render_comment(%s)", comment) == html


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Pacific/Kiritimati"])
def test_next_billing_date(db, recipe, zone):
    db.execute(recipe("next_billing_date"))
    db.execute(f"SET LOCAL timezone = '{zone}'")
    for anchor, periods, due in [
        ("2025-01-15", 1, "2025-02-15"),
        ("2025-03-10", 12, "2026-03-10"),
        ("2025-03-10", 0, "2025-03-10"),
        ("2025-11-20", 3, "2026-02-20"),
        ("2025-01-31", 1, "2025-02-28"),
        ("2024-01-31", 1, "2024-02-29"),
        ("2025-01-31", 2, "2025-03-31"),
        ("2025-08-31", 1, "2025-09-30"),
        ("2025-01-15 13:45", 1, "2025-02-15 13:45"),
        ("2025-02-28 23:30", 1, "2025-03-28 23:30"),
    ]:
        start, end = (datetime.fromisoformat(text).replace(tzinfo=UTC) for text in (anchor, due))
        both = "SELECT next_billing_date(t, %s), t FROM CAST(%s AS timestamptz) t"
        assert db.rows(both, periods, start) == [(end, start)]
