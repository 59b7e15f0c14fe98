"""A comment, or a String that looks like code, changes nothing."""

import pytest

WORDS = "raise StopIteration; emit; found?; row_count; args; n; NEW; TG_TABLE_NAME; key?; __arity"
BODIES = [
    ("(n int) RETURNS int", "i = 0\nloop { i += 1; break i if i > 3 }"),
    ("(n int) RETURNS SETOF int", "[1, 2]"),
    ("(n int[]) RETURNS bigint", 'execute("SELECT 1")'),
    ("() RETURNS trigger", "NEW.n = NEW.n + 1\nNEW"),
    ("() RETURNS trigger", "puts TG_OP\nargs.size + 1"),
]


def compiled(db, signature, body):
    with db.scratch():
        db.notices.clear()
        db.create(signature, body)
        stored = db.value("SELECT prosrc FROM pg_proc WHERE oid = 'f'::regproc")
        return stored[stored.index("*/") : stored.index("\n--")], len(db.notices)


@pytest.mark.parametrize(("signature", "body"), BODIES)
def test_a_comment_changes_nothing(db, signature, body):
    plain, commented = (compiled(db, signature, f"#{text}\n{body}") for text in ("", f" {WORDS}"))
    assert commented == plain


def test_a_string_does_not_get_a_loop_refused(agrees):
    agrees("() RETURNS text", 'loop { break "never raise StopIteration" }')
