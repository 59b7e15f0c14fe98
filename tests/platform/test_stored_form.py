"""The stored form, as Python writes and reads it and as C reads it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plx_py.diagnostics import Diagnostic
from plx_py.emit import stored
from tests.support.database import definition
from tests.support.programs import psql

CODE = "BEGIN\nRETURN 1; END;"
PIECES = ["\n", "\r", " ", "\t", "\\", "--|", "--\\", "s", "é", "*/", "/*", stored.MARKER, "\f"]
SOURCES = st.lists(st.sampled_from([*PIECES, stored.store("", CODE)])).map("".join)
LAYOUTS = {
    "indented": lambda text: text.replace("\n", "\n  \t"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "trimmed": lambda text: re.sub(r"[ \t]+\n", "\n", text),
}
RUBY = '\n  text = <<~END\n    two  \n    lines\\t*/\n  END\n  text + "\\r#{n}" # \r--\n'


def prosrc(db):
    return db.value("SELECT prosrc FROM pg_proc WHERE oid = 'f'::regproc")


def plant(db, body):
    db.execute("UPDATE pg_proc SET prosrc = %s WHERE oid = 'f'::regproc", body)


@given(SOURCES, st.sampled_from([str, *LAYOUTS.values()]))
def test_any_source_comes_back(db, source, layout):
    form = layout(stored.store(source, CODE))
    assert stored.read(form).source == source
    with db.scratch():
        db.execute("SET LOCAL check_function_bodies = off")
        db.create("() RETURNS int", form)
        assert prosrc(db) == form
        assert db.rows("SELECT plruby.source('f'), f()") == [(source, 1)]


@given(st.integers(0, 110), st.integers(0, 3), st.sampled_from(["", "2", *PIECES]))
def test_both_readers_agree_on_a_damaged_form(db, start, length, piece):
    whole = stored.store("a\\ \n\nb\r\nc", CODE)
    form = whole[:start] + piece + whole[start + length :]
    try:
        body = stored.read(form)
    except Diagnostic:
        body = stored.Body(form)
    with db.scratch():
        db.create("() RETURNS int", "1")
        plant(db, form)
        if body.code is None:
            assert "damaged" in db.error("SELECT plruby.source('f')").message
        else:
            assert db.value("SELECT plruby.source('f')") == body.source


@pytest.mark.parametrize("checking", ["on", "off"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_reformatted_definition_means_the_same(db, ruby, layout, checking):
    db.create("(n int) RETURNS text", RUBY)
    db.execute(f"SET LOCAL check_function_bodies = {checking}")
    db.execute(LAYOUTS[layout](db.value("SELECT pg_get_functiondef('f'::regproc)")))
    assert db.column("SELECT f(1)") == ruby.run(RUBY, ["n"], [(1,)])
    assert db.value("SELECT plruby.source('f')") == RUBY
    assert db.rows("SELECT * FROM plruby.check()") == []


def test_sf_shows_the_ruby_and_ef_edits_it(new_database):
    db = new_database()
    db.create("(n int) RETURNS int", "\n  bonus = 1\n  n + bonus\n")
    assert "--|   bonus = 1\n--|   n + bonus\n" in psql(db.name, "\\sf f")
    editor = {"PSQL_EDITOR": "sed -i '/^--|/s/bonus = 1/bonus = 20/'"}
    assert psql(db.name, "\\ef f\n;\nSELECT f(1);", env=editor) == "21\n"
    assert db.value("SELECT plruby.source('f')") == "\n  bonus = 20\n  n + bonus\n"


def test_a_restore_recompiles_edited_ruby(db):
    db.create("() RETURNS int", "1")
    db.execute("SET LOCAL check_function_bodies = off")
    db.create("() RETURNS int", prosrc(db).replace("--| 1", "--| 2"))
    assert db.value("SELECT f()") == 2


def test_an_edit_to_the_code_alone_is_dropped(db):
    db.create("() RETURNS int", "1")
    db.create("() RETURNS int", prosrc(db).replace("RETURN 1", "RETURN 2"))
    assert db.value("SELECT f()") == 1


@pytest.mark.parametrize(
    "line", ["--| s.upcse", "--\\ '\r\\r'; s.upcse", "--\\ '\\\\\\\\'; s.upcse\\s"]
)
def test_the_caret_finds_its_place_in_the_trailer(refuses, line):
    form = stored.store("1\ns", CODE).replace("--| s", line)
    refuses("(s text) RETURNS text", form, "undefined method", at="upcse")


@pytest.mark.parametrize("checking", ["on", "off"])
@pytest.mark.parametrize(
    ("old", "new", "message", "at"),
    [
        ("plruby 1", "plruby 2", "version 2 is not supported", "2 crc32"),
        ("crc32:", "crc32:x", "header cannot be read", "/* plruby"),
        (stored.MARKER, "--", "is missing", "/* plruby"),
        ("--| 1", "--| 1\n  2 + 2", "has no mark", "2 + 2"),
        ("--| 1", "--\\ 1\\q", "unknown escape", "\\q"),
    ],
)
def test_a_damaged_form_is_refused(db, checking, old, new, message, at):
    db.execute(f"SET LOCAL check_function_bodies = {checking}")
    report = db.error(definition("() RETURNS int", stored.store("1", CODE).replace(old, new)))
    assert message in report.message
    assert report.at.startswith(at)
    assert report.hint
