"""Programs in the fused shapes give the same with the optimiser on, with it off, and in Ruby.

PLRUBY_FUSED=5000 runs more of them; PLRUBY_FUSED=120:121 runs the one with seed 120.
"""

import os

import psycopg
import pytest

from plx_py.ir.errors import RUBY_CODES
from tests.optimizer.fused_programs import Programs, batches
from tests.support import gaps
from tests.support.ruby import Raised, literal

SIGNATURE = "(batch integer, xs bigint[], k bigint) RETURNS SETOF text"
NAMES = ["batch", "xs", "k"]
LISTED = range(80)
OVERFLOW = "22003"
BATCHES = list(batches())
CALLS = [(number, [row[0] for row in rows], k) for number, (rows, k) in enumerate(BATCHES)]
IN_RUBY = """
emitted = []
define_singleton_method(:emit) { |value| emitted << value }
define_singleton_method(:query) { |_| $samples[batch] }
%s
emitted
"""


@pytest.fixture
def samples(db, ruby):
    db.execute(
        "CREATE TABLE samples (batch int, position int, a bigint, b int, word text, ratio float8)"
    )
    with db.connection.cursor().copy("COPY samples FROM STDIN") as copy:
        for number, (rows, _) in enumerate(BATCHES):
            for position, (a, b, word, ratio) in enumerate(rows):
                copy.write_row((number, position, a, b, word, ratio))
    db.execute("ANALYZE samples")
    ruby.keep(f"""
        sample = Struct.new(:a, :b, :word, :ratio)
        batches = {literal([rows for rows, _ in BATCHES])}
        $samples = batches.map {{ |rows| rows.map {{ sample.new(*_1) }} }}
        nil""")


def outcome(db, name, call):
    try:
        with db.scratch():
            return db.column(f"SELECT {name}(%s::int, %s::bigint[], %s::bigint)", *call)
    except psycopg.Error as error:
        return error.sqlstate


def differences(db, ruby, body):
    for setting in ("on", "off"):
        db.execute(f"SET LOCAL plruby.optimize = {setting}")
        db.create(SIGNATURE, body, name=f"turned_{setting}")
    answers = ruby.run(IN_RUBY % body, NAMES, CALLS)
    for call, want in zip(CALLS, answers, strict=True):
        want = RUBY_CODES[want.classes[0]] if isinstance(want, Raised) else want
        on, off = outcome(db, "turned_on", call), outcome(db, "turned_off", call)
        if off == OVERFLOW and ruby.overflows(IN_RUBY % body, NAMES, call):
            want = OVERFLOW  # Ruby has no such limit.
        if not on == off == want:
            yield f"batch {call[0]}: on {on!r:.200}, off {off!r:.200}, Ruby {want!r:.200}"


@pytest.mark.usefixtures("samples")
def test_the_optimiser_changes_no_result(db, ruby):
    seeds = range(*map(int, os.environ.get("PLRUBY_FUSED", str(LISTED.stop)).split(":")))
    failures, loops = [], []
    for seed in seeds:
        body = Programs(seed).program()
        with db.scratch():
            try:
                found = list(differences(db, ruby, body))
                code = db.value("SELECT prosrc FROM pg_proc WHERE proname = 'turned_on'")
            except psycopg.Error as error:
                found, code = [str(error)], ""
        if "AS _row" not in code:
            case = f"seed {seed}: " + "; ".join(map(str.strip, body.splitlines()))
            loops.append(gaps.Gap("no loop becomes a query", case))
        if found:
            failures.append("\n".join([f"seed {seed}", body, *found, code]))
    print(f"{len(loops)} of {len(seeds)} programs kept their loops, and {len(failures)} failed")
    assert not failures, "\n\n".join(sorted(failures, key=len)[:6])
    if seeds == LISTED:
        gaps.expect("fusion", loops)


def test_a_constant_in_a_view_raises_only_where_the_loop_would(db):
    db.execute("CREATE TABLE t (n int); CREATE VIEW v AS SELECT n, NULL::int AS extra FROM t")
    db.execute("INSERT INTO t VALUES (1)")
    db.create("() RETURNS bigint", 'query("SELECT * FROM v").sum { |r| r.n > 1 ? r.extra + 1 : 7 }')
    assert "AS _row" in db.value("SELECT prosrc FROM pg_proc WHERE proname = 'f'")
    assert db.value("SELECT f()") == 7
