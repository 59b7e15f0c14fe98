"""Text keeps its characters, whatever encoding the file, the database and the connection have."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from plx_py.cli import main
from plx_py.export.encodings import codec
from tests.export.clients import client, psql

WORD = 'CREATE FUNCTION word() RETURNS text LANGUAGE plruby AS $$ "café" $$;\n'
LENGTH = "SELECT length(word());\n"
LATIN1 = "ENCODING 'LATIN1' LOCALE 'C'"


@pytest.fixture(scope="module")
def latin1_database(lasting_database):
    return lasting_database("latin1", LATIN1)


@pytest.fixture
def latin1(latin1_database, monkeypatch):
    monkeypatch.delenv("PGCLIENTENCODING", raising=False)
    latin1_database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return latin1_database


@pytest.mark.parametrize(
    "before",
    [
        "",
        "\\c\n",
        "\\if :{?x}\n\\else\n\\connect -\n\\endif\n",
        "RESET ALL;",
        "DISCARD ALL \\g\n",
        "SET client_encoding TO DEFAULT;\n",
        "SET client_encoding = 'LATIN1';\n",
        "SET NAMES 'latin1';\n",
        "\\encoding LATIN1\n",
        "\\if :{?x}\nSET client_encoding = utf8;\n\\endif\n",
        "SELECT set_config('client_encoding', 'LATIN1', false) \\gset\n",
        "\\i latin1.sql\n",
    ],
)
def test_a_latin1_database_gets_the_characters(translate, latin1, before):
    Path("latin1.sql").write_text("SET client_encoding = 'LATIN1';")
    output, problems = translate(before + WORD.replace("é", "\\u00e9") + LENGTH)
    assert problems == []
    assert psql(latin1, output) == "4\n"


def test_the_connection_gets_its_encoding_back(translate, latin1):
    output, _ = translate(WORD + "SELECT length('é');")
    script = f"SET client_encoding = 'SQL_ASCII';\n{output}SHOW client_encoding;\n{LENGTH}"
    assert psql(latin1, script, "--single-transaction") == "1\nSQL_ASCII\n4\n"


def test_a_driver_that_converts_the_script_gets_the_characters(translate, latin1):
    output, _ = translate(WORD)
    client("psql", "-Xq", "-c", output.encode("latin1"), latin1.name)
    assert psql(latin1, LENGTH) == "4\n"


def test_an_encoding_that_is_set_for_another_file_stays(translate, latin1):
    Path("rows").write_bytes("né\n".encode("latin1"))
    script = "CREATE TABLE t (a text);\n\\encoding LATIN1\n\\copy t from rows\n\\encoding UTF8\n"
    output, _ = translate(f"{script}{WORD}SELECT a || word() FROM t;")
    assert psql(latin1, output) == "nécafé\n"


def test_rows_that_name_their_encoding(translate, latin1):
    script = "CREATE TABLE t (a text);\nCOPY t FROM stdin (ENCODING 'LATIN1');\né\n\\.\n"
    output, _ = translate(f"{script}SELECT ascii(a) FROM t;".encode("latin1"), encoding="latin1")
    assert psql(latin1, output) == "233\n"


def test_a_dump_of_a_latin1_database(new_database, latin1, tmp_path):
    source = new_database(LATIN1)
    psql(source, f"{WORD}CREATE TABLE là AS SELECT 'Zoë' AS né;", encoding="latin1")
    dump, output = tmp_path / "dump.sql", tmp_path / "out.sql"
    client("pg_dump", "--no-owner", "-f", dump, source.name)
    assert main(["compile", "--encoding", "LATIN1", str(dump), "-o", str(output)]) == 0
    for target in (latin1, new_database(extension=False)):
        psql(target, output.read_text(encoding="utf-8"))
        assert psql(target, "\\encoding UTF8\nSELECT word(), né FROM là") == "café|Zoë\n"


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("LATIN9", b"\xa4", "€"),
        ("WIN1252", b"\x80", "€"),
        ("windows-1251", b"\xff", "я"),
        ("KOI8R", b"\xd1", "я"),
        ("SJIS", b"\x95\x5c\x87\x40", "表①"),
        ("EUC_JP", b"\xc9\xbd", "表"),
        ("ISO_8859_7", b"\xe1", "α"),
        ("SQL_ASCII", b"\xc3\xa9", "é"),
    ],
)
def test_names_of_encodings(translate, name, data, text):
    output, _ = translate(b"SELECT E'%s';" % data, encoding=codec(name))
    assert f"SELECT E'{text}';" in output


def test_a_byte_order_mark_outranks_the_option(translate):
    assert translate(WORD.encode("utf-8-sig"), encoding="latin1") == translate(WORD)


@pytest.mark.parametrize("name", ["klingon", "rot13", ""])
def test_an_unknown_encoding(name, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["check", "--encoding", name, "in.sql"])
    assert f'"{name}" is unknown' in capsys.readouterr().err


@pytest.mark.parametrize(("named", "read"), [("LATIN1", "utf-8"), ("UTF8", "latin1")])
def test_a_script_that_names_another_encoding(translate, named, read):
    _, (problem,) = translate(f"SET client_encoding = '{named}';\n{WORD}", encoding=read)
    assert problem.startswith(f"in.sql:1:23: error: the script says that it is in {named}")
    assert f"--encoding {named}" in problem


@pytest.mark.parametrize(
    ("data", "place", "fix"),
    [
        ("SELECT '\ufffd',\n'".encode() + b"\xe9';", "2:2", "--encoding LATIN1"),
        (b"SELECT 1;\n" + WORD.encode("utf-16"), "2:1", "byte order mark"),
        (WORD.replace("é", "e").encode("utf-16-le"), "1:2", "--encoding"),
    ],
)
def test_bytes_that_are_not_utf8(data, place, fix, tmp_path, capsys):
    (tmp_path / "in.sql").write_bytes(data)
    assert main(["check", str(tmp_path / "in.sql")]) == 1
    report = capsys.readouterr().out
    assert f"in.sql:{place}: error: the file is not UTF-8" in report
    assert fix in report


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
@pytest.mark.parametrize(
    ("first", "second", "report"),
    [
        ("SELECT 1;\n", WORD, "2:1: error"),
        ("SELECT 1;\n", "-- A comment.\n", "2:1: error"),
        ("SELECT 1;", "\\set x 1\n", "1:10: error"),
        ("-- No line end.", WORD, "1:16: warning"),
    ],
)
def test_files_joined_with_their_marks(translate, encoding, first, second, report):
    _, (problem,) = translate(f"\ufeff{first}\ufeff{second}".encode(encoding))
    assert problem.startswith(f"in.sql:{report}: a byte order mark (U+FEFF)")


@pytest.mark.parametrize(
    ("script", "column"),
    [
        ("SELECT '日本' a Taë;", 15),
        ("CREATE TABLE é (né int Taë);", 24),
        ("CREATE FUNCTION é() RETURNS int Taë LANGUAGE plruby AS '1';", 33),
        ("DO LANGUAGE plruby $$ perform(\"SELECT '日本' a Taë\") $$;", 46),
    ],
)
def test_messages_show_the_users_characters(translate, script, column):
    _, (problem,) = translate(script)
    assert problem.startswith(f'in.sql:1:{column}: error: syntax error at or near "Taë"')


def test_a_terminal_that_lacks_a_character(tmp_path):
    (tmp_path / "日.sql").write_bytes(b"\xff")
    command = [sys.executable, "-m", "plx_py.cli", "check", tmp_path / "日.sql"]
    environment = os.environ | {"PYTHONIOENCODING": "latin1"}
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (1, b"")
    assert b"\\u65e5.sql:1:1: error" in done.stdout
