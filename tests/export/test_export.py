"""`plruby compile` and `plruby check`. The output runs on bare databases, as a plain user."""

import os
import pty
import re
import sys
import time
from pathlib import Path

import pytest

from plx_py.cli import main
from plx_py.export import files, helpers
from plx_py.export.progress import progress_line
from tests.export.clients import client

SHOP = Path(__file__).with_name("shop.sql")
SHOP_PRINTS = "it's; fine\nTotal: 10.50|120|(-2,-1)|60|1\nfür zoë\n"
FLOOR = 'CREATE FUNCTION f(a int, b int) RETURNS text LANGUAGE plruby AS $$\n  "\'#{a / b}"\n$$;\n'


@pytest.fixture(scope="module")
def users(c_database):
    names = [f"{name}_{os.getpid()}" for name in ("deployer", "colleague")]
    for name in names:
        c_database.execute(f"CREATE ROLE {name} LOGIN")
    yield names
    c_database.execute(f"DROP ROLE {', '.join(names)}")


@pytest.fixture
def deploy(users, new_database):
    """Runs scripts with psql, as plain users, in one database without the extension."""
    bare = new_database(extension=False)
    bare.execute(f"GRANT CREATE ON DATABASE {bare.name} TO {users[0]}")
    bare.execute("GRANT CREATE ON SCHEMA public TO PUBLIC")

    def run(script, user=users[0]):
        options = ("-XqAt", "-vON_ERROR_STOP=1", f"dbname={bare.name} client_encoding=UTF8")
        return client("psql", "-U", user, *options, script=script)

    return run


def test_a_script_runs_on_a_bare_server(deploy, tmp_path, capsys):
    output = tmp_path / "out.sql"
    assert main(["compile", str(SHOP), "-o", str(output)]) == 0
    assert capsys.readouterr() == ("", "")
    script = output.read_text(encoding="utf-8")
    assert deploy(script) == SHOP_PRINTS
    assert "] n < 2 ? 1 : n * factorial_of(n - 1)" in script
    source = SHOP.read_text(encoding="utf-8")
    for start, end in (("CREATE TABLE", "CREATE FUNCTION summary"), ("SELECT E'", "= 4;\n")):
        assert source[source.index(start) : source.index(end) + len(end)] in script


def test_helpers_are_few_and_load_again(translate, deploy, users):
    first, _ = translate(FLOOR.replace("CREATE", "CREATE OR REPLACE"))
    later, _ = translate("CREATE FUNCTION g(x float8) RETURNS text LANGUAGE plruby AS 'x.to_s'")
    assert 0 < first.count("FUNCTION plruby.") < 8
    assert deploy(f"{first}{later}{first}SELECT f(-7, 2), g(1e20)") == "'-4|1.0e+20\n"
    assert deploy(first.replace(" f(", " h(") + "SELECT h(7, -2)", users[1]) == "'-4\n"


def test_no_helpers_are_written_where_none_is_needed(translate):
    output, _ = translate("CREATE FUNCTION f() RETURNS int LANGUAGE plruby AS $$ 1 $$;")
    assert output.startswith("CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$\n")


def test_helpers_name_only_helpers_that_exist(new_database):
    """A name that is built at run time, or misspelt, would be missing from an export."""
    bare = new_database(extension=False)
    bare.execute(helpers.everything())
    rows = bare.rows(
        "SELECT proname, prosrc FROM pg_proc WHERE pronamespace = 'plruby'::regnamespace"
    )
    types = bare.column("SELECT typname FROM pg_type WHERE typnamespace = 'plruby'::regnamespace")
    used = helpers.references("\n".join(body for _, body in rows)) - {"recompile"}  # In a hint.
    assert used - {name for name, _ in rows} - set(types) == set()
    assert all(helpers.prelude([name]) for name in types if name[0] != "_")


@pytest.mark.parametrize(
    "variant",
    [
        FLOOR.replace("\n", "\r\n").encode("utf-8-sig"),
        FLOOR.encode("utf-16"),
        FLOOR.replace("  ", "\t").replace("plruby", "PLRUBY"),
        FLOOR.replace("plruby", '"plruby"').replace("$$", "$Ruby_1$"),
        FLOOR.replace("plruby", "'PLRuby'").replace("'#", "''#").replace("$$", "'"),
        FLOOR.replace("'#", "\\'#").replace("AS $$\n", "AS E'\\n").replace("$$", "'"),
    ],
    ids=["windows", "utf-16", "tabs", "named", "quoted", "escaped"],
)
def test_spellings_give_the_same_output(translate, variant):
    assert translate(variant) == translate(FLOOR)


def test_language_may_follow_the_body(translate, deploy):
    output, _ = translate(
        FLOOR.replace("LANGUAGE plruby ", "").replace("$$;", "$$ language plruby")
    )
    assert deploy(f"{output}SELECT f(1, -2)") == "'-1\n"


def test_every_problem_is_reported_and_nothing_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("bad.sql").write_text(
        "CREATE FUNCTION f(name text) RETURNS text LANGUAGE plruby AS $$\n\tname.upcse\n$$;\n"
        "CREATE FUNCTION g(s text) RETURNS text LANGUAGE plruby AS '''日本'' + f(s) + ]';\n"
        "CREATE FUNCTION é(x nothing) RETURNS int LANGUAGE plruby AS $$ 1 $$;\n"
        "SELECT 'é' CREATE FUNCTION h() RETURNS int LANGUAGE plruby AS $$ 1 $$;\n"
        "CREATE TABLE t (x nothing);\n",
        encoding="utf-8",
    )
    Path("out.sql").write_text("before")
    assert main(["compile", "bad.sql", "-o", "out.sql"]) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.sql", "out.sql"]
    assert Path("out.sql").read_text() == "before"
    report = capsys.readouterr().err
    assert report.startswith(
        'bad.sql:2:7: error: undefined method "upcse" for String\n'
        "  \tname.upcse\n"
        "  \t     ^\n"
        'hint: Did you mean "upcase"?\n'
    )
    assert re.findall(r"bad.sql:(\d+:\d+): error", report) == [
        "2:7",
        "4:76",
        "5:21",
        "6:12",
        "7:19",
    ]
    assert main(["check", "bad.sql"]) == 1
    assert capsys.readouterr().out == report


@pytest.mark.parametrize(
    ("content", "report"),
    [
        (b"SELECT 1;\nSELECT '\xe9';", "in.sql:2:9: error: the file is not UTF-8"),
        (b"PGDMP\x01", "pg_restore"),
        (None, "in.sql: error: cannot read"),
    ],
)
def test_unreadable_input(content, report, tmp_path, capsys):
    if content:
        (tmp_path / "in.sql").write_bytes(content)
    assert main(["check", str(tmp_path / "in.sql")]) == 1
    assert report in capsys.readouterr().out


def test_the_input_is_never_overwritten(capsys):
    assert main(["compile", str(SHOP), "-o", str(SHOP)]) == 1
    assert "is also an input" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("script", "report"),
    [
        ("SELECT 1;\nDO LANGUAGE plruby $a$ 1 $$;", "2:20: error: unterminated dollar-quoted"),
        (f"COPY t FROM stdin;\n1\n\\. \n{FLOOR}", "3:1: error: unterminated COPY data"),
        (f"CREATE TABLE t (n int;\n{FLOOR}", "1:16: error: unterminated parenthesis"),
    ],
)
def test_ruby_is_not_passed_through_inside_something_left_open(translate, script, report):
    _, (problem,) = translate(script)
    assert problem.startswith(f"in.sql:{report}")


def test_a_dump_of_stored_forms(translate, deploy, new_database):
    source = new_database()
    client("psql", "-Xq", f"dbname={source.name} client_encoding=UTF8", "-f", SHOP)
    output, problems = translate(client("pg_dump", "--no-owner", source.name))
    assert problems == []
    assert "crc32" not in output
    check = (
        "RESET search_path; CALL place(5, 'x'); SELECT summary('o''hara'), max(note) FROM orders"
    )
    assert deploy(output + check).endswith("Total: 10.50|für zoë\n")


def test_a_schema_that_is_partly_out_of_reach(translate):
    schema = """
        SELECT pg_catalog.set_config('search_path', '', false);
        CREATE EXTENSION not_installed_here;
        CREATE SCHEMA plruby;
        CREATE TABLE public.t (n int);
        ALTER TABLE public.t OWNER TO somebody;
        GRANT ALL ON public.t TO somebody;
    """
    script = """DO LANGUAGE plruby $$ fetch_one("SELECT * FROM t").m $$"""
    _, problems = translate(script, schema=schema)
    assert [problem.split(": ")[:2] for problem in problems] == [
        ["schema.sql:3:9", "warning"],
        ["in.sql:1:52", "error"],
    ]


def test_transactions_includes_and_connections(translate):
    Path("types.sql").write_text("CREATE TYPE pair AS (a int, b int);")
    Path("ruby.sql").write_text("DO LANGUAGE plruby '1';")
    script = (
        "\\ir types.sql\nBEGIN; CREATE TABLE t (); ROLLBACK; CREATE TABLE t ();\n\\connect other\n"
        "BEGIN;\nCREATE FUNCTION f(p pair) RETURNS int LANGUAGE plruby AS 'p.a / p.b';\nCOMMIT;\n"
    )
    output, problems = translate(f"{script}\\i ruby.sql\n")
    assert [problem.split("\n")[0] for problem in problems] == [
        "in.sql:7:1: error: ruby.sql holds Ruby, which would not be compiled"
    ]
    assert output.index("\\connect other") < output.index("CREATE SCHEMA plruby")


TABLE = "CREATE TABLE t (n int); INSERT INTO t VALUES (-7);"


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", '"\'#{fetch_value("SELECT n FROM t") / 2}"'),
        (FLOOR, 'f(fetch_value("SELECT n FROM t"), 2)'),
        (f"{FLOOR}CREATE VIEW v AS SELECT f(n, 2) FROM t;", 'fetch_one("TABLE v").f.strip'),
    ],
    ids=["alone", "calls", "defines"],
)
def test_a_live_database_is_only_read(before, body, deploy, new_database, tmp_path, capfd):
    live = new_database(extension=False)
    live.execute(f"{TABLE} ALTER DATABASE {live.name} SET default_transaction_read_only = on")
    script = tmp_path / "in.sql"
    script.write_text(f"{before}CREATE FUNCTION g() RETURNS text LANGUAGE plruby AS $${body}$$")
    assert main(["compile", "--dsn", f"dbname={live.name}", str(script)]) == 0
    output, problems = capfd.readouterr()
    assert problems == ""
    assert deploy(f"{TABLE}{output}SELECT g()") == "'-4\n"


def test_a_live_database_whose_schema_cannot_be_copied(users, new_database, tmp_path, capsys):
    live = new_database(extension=False)
    live.execute(TABLE)
    script = tmp_path / "in.sql"
    script.write_text(f"CREATE TABLE other ();{FLOOR}")
    assert main(["check", "--dsn", f"dbname={live.name} user={users[0]}", str(script)]) == 0
    assert "warning: what the script defines is not taken" in capsys.readouterr().out


def test_later_definitions_may_use_ruby(translate):
    script = f"""{FLOOR.replace("LANGUAGE", "IMMUTABLE LANGUAGE")}
        DO LANGUAGE plruby $$ perform("CREATE TABLE t (n int)") $$;
        ALTER TABLE t ADD half text DEFAULT f(1, 2);
        CREATE TABLE u AS SELECT half, f(1, 0) FROM t;
        CREATE FUNCTION g(r u) RETURNS text LANGUAGE plruby AS 'r.half.strip + r.f';
    """
    assert translate(script)[1] == []


def test_a_schema_may_hold_the_script_already(translate):
    script = f"CREATE TABLE t (n int);{FLOOR}"
    assert translate(script, schema=script) == translate(script)


def test_progress_shows_on_a_terminal_and_is_erased(monkeypatch):
    reader, writer = pty.openpty()
    with os.fdopen(writer, "w") as terminal, os.fdopen(reader, "rb", buffering=0) as screen:
        monkeypatch.setattr(sys, "stderr", terminal)
        with progress_line() as progress:
            time.sleep(0.35)
            progress(files.File("big.sql", "x" * 200), 50)
            assert screen.read(100) == b"\r\x1b[Kbig.sql: 25%"
        assert screen.read(100) == b"\r\x1b[K"


ONE = "CREATE FUNCTION one() RETURNS int LANGUAGE plruby AS $$ 1 $$;"


@pytest.mark.parametrize(
    ("since", "script"),
    [
        (18, f"CREATE TABLE t (id uuid DEFAULT uuidv7()); CREATE INDEX ON t (id); {ONE}"),
        (18, f"CREATE TABLE t (s text COLLATE pg_unicode_fast); {ONE}"),
        (18, ONE.replace("()", "(id uuid DEFAULT uuidv7())")),
        (17, f"CREATE TABLE t (n int DEFAULT random(1, 6)); {ONE}"),
        (17, ONE.replace("LANGUAGE", "SET transaction_timeout = 0 LANGUAGE")),
        (16, f"CREATE VIEW v AS SELECT json_array(1), system_user; {ONE}"),
        (16, f"CREATE VIEW v AS TABLE pg_stat_io; {ONE}"),
        (15, f"CREATE VIEW v WITH (security_invoker) AS SELECT 1; {ONE}"),
        (99, f"CREATE TABLE t () TABLESPACE fast; {ONE}"),
        (99, f'CREATE TABLE t (s text COLLATE "xx_YY"); {ONE}'),
    ],
)
def test_what_only_this_server_lacks_is_a_warning(translate, scratch, since, script):
    output, problems = translate(script)
    assert "LANGUAGE plpgsql" in output
    assert {each.split(": ")[1] for each in problems} == (
        {"warning"} if scratch.version < since else set()
    )


def test_what_no_server_has_is_an_error(translate):
    _, (problem,) = translate("CREATE TABLE t (id uuid DEFAULT uuidv77());")
    assert problem.startswith("in.sql:1:33: error: function uuidv77() does not exist")
