"""The lists of known gaps can fail, and so can the comparison that finds the gaps."""

import pytest

from tests.support import gaps
from tests.support.compare import shortfall
from tests.support.database import Report
from tests.support.gaps import Gap

TEXT = "# A header.\n\nrefused\n    # a\n    b\\nc\n"
A, B = Gap("refused", "# a"), Gap("refused", "b\nc")


@pytest.fixture
def listed(tmp_path, monkeypatch):
    monkeypatch.setattr(gaps, "LISTS", tmp_path)
    monkeypatch.delenv("PLRUBY_ACCEPT", raising=False)
    (path := tmp_path / "some.txt").write_text(TEXT)
    return path


@pytest.mark.parametrize(
    ("found", "among", "message"),
    [
        ([A, B, Gap("refused", "d")], None, "new: d"),
        ([B], None, "closed: # a"),
        ([], ["b\nc"], "closed: b"),
        ([B, Gap("raises", "# a")], None, "(?s)new: # a.*closed: # a"),
    ],
)
def test_a_change_fails(listed, found, among, message):
    gaps.expect("some", [A, B])
    gaps.expect("some", [A], among=["# a"])
    with pytest.raises(pytest.fail.Exception, match=message):
        gaps.expect("some", found, among=among)
    assert listed.read_text() == TEXT


def test_a_case_that_is_gone_fails(listed):
    with pytest.raises(pytest.fail.Exception, match="closed: # a"):
        gaps.expect_only("some", ["b\nc"])


def test_accepting_rewrites_what_was_tried_but_adds_no_wrong_value(listed, monkeypatch):
    monkeypatch.setenv("PLRUBY_ACCEPT", "1")
    found = [Gap("raises", "d"), Gap(gaps.WRONG_VALUE, "e")]
    with pytest.raises(pytest.fail.Exception, match="new: e"):
        gaps.expect("some", found, among=["# a", "d", "e"])
    assert listed.read_text() == "# A header.\n\nraises\n    d\n\nrefused\n    b\\nc\n"


def test_a_longer_run_never_tolerates_a_wrong_value():
    gaps.survey([A], lambda gap: True)
    with pytest.raises(pytest.fail.Exception, match=gaps.WRONG_VALUE):
        gaps.survey([Gap(gaps.WRONG_VALUE, "e")], lambda gap: True)


@pytest.mark.parametrize(
    ("body", "sqlstate", "reason"),
    [
        ("n / 0", "22012", None),
        ("n / 0", "RB001", "raises TypeError where Ruby raises ZeroDivisionError"),
        ("n / 0", None, "returns where Ruby raises ZeroDivisionError"),
        ("n", "22012", "raises ZeroDivisionError where Ruby returns"),
        ("n", "42883", "breaks with 42883 where Ruby returns"),
        ("n + (n - 1)", "22003", "raises RangeError where Ruby returns"),
        ("-n - n", "22003", "raises RangeError where Ruby returns"),
        ("(n + n) % 7", "22003", None),
        ("(-n - n).abs.zero?", "22003", None),
        ("[n, n].sum / 0", "22003", None),
    ],
)
def test_an_error_needs_rubys_class_or_a_real_overflow(ruby, body, sqlstate, reason):
    got = sqlstate and Report("ERROR", sqlstate, *[""] * 5)
    [want] = ruby.run(body, ["n"], [[2**62]])
    assert shortfall(got, want, lambda: ruby.overflows(body, ["n"], [2**62])) == reason
