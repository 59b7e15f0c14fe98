"""Scripts as psql reads them. Each prints the same from its export as with the extension."""

import re
from pathlib import Path

import pytest

from tests.export.clients import psql

HEAD = "CREATE FUNCTION a(n int) RETURNS int"
HALF = f"{HEAD} LANGUAGE plruby AS $$ n / 2 $$"
CALL = "\nSELECT a(-3);\n"
TABLE = "CREATE TABLE t (a text);\n"
ROWS = "SELECT string_agg(a, ',') FROM t;"
IN_A_STRING = HALF.replace("$$", "''")


@pytest.fixture(scope="module")
def servers(lasting_database):
    """Two databases with the extension, and two without."""
    pairs = [[lasting_database(f"{kind}_{n}") for n in (1, 2)] for kind in ("ruby", "bare")]
    for database in pairs[0]:
        database.execute("CREATE EXTENSION plruby")
    return pairs


@pytest.fixture
def prints(servers, translate):
    """`prints(script)` is what both print. psql has `:yes`, `:no` and the database `:other`."""

    def run(*scripts, warnings=()):
        output, problems = translate(*scripts)
        assert [problem.split("\n")[0].partition(" ")[2] for problem in problems] == [
            f"warning: {message}" for message in warnings
        ]
        printed = []
        for (first, other), texts in zip(servers, (scripts, [output]), strict=True):
            schemas = "public" if texts is scripts else "public, plruby"
            for database in (first, other):
                database.execute(f"DROP SCHEMA IF EXISTS {schemas} CASCADE; CREATE SCHEMA public")
            options = ("-vyes=on", "-vno=off", f"-vother={other.name}")
            printed.append("".join(psql(first, text, *options) for text in texts))
        assert printed[0] == printed[1]
        return " ".join(printed[0].split())

    return run


def cases(**scripts):
    return pytest.mark.parametrize("script", scripts.values(), ids=scripts)


@cases(
    after_a_command=f"\\set x one \\\\ {HALF};",
    after_two_commands=f"\\set x 1\\unset x\\\\{HALF};",
    after_quoted_backslashes=f"\\set x '\\\\ it''s \\'' \"\\\\ '\" `true \\\\` \\\\ {HALF};",
    after_commands_that_take_the_line=f"\\! true \\\\ x\n\\o |true \\\\ x\n\\o\n{HALF};",
    command_in_the_middle=f"{HEAD}\n\\set x 1\nLANGUAGE \\set y 2 \\\\ plruby AS $$ n / 2 $$;",
    sent_by_a_command=f"{HALF} \\g \\\\ SELECT 1 AS x \\gset",
    forced_semicolon=f"CREATE TABLE t () \\; {HALF} \\; DROP TABLE t;",
    forced_colon="\\set int x\n" + HALF.replace("int)", "int = 1\\:\\:int)") + ";",
    after_a_reset=f"CREATE TABLE (\\r\n{HEAD} LANGUAGE plruby AS 'oops' \\reset\n{HALF};",
    no_spaces=f"{HEAD} LANGUAGE'plruby'AS'n / 2'STRICT;DO'1'LANGUAGE\"plruby\";",
    comments=f"{HEAD} LANGUAGE/* ; /* ' */ */plruby-- ;'\nAS $$ n / 2 $$;",
    unicode_spellings=f"{HEAD} LANGUAGE U&\"plruby\" AS U&'n \\002f 2';",
    escaped_language=f"{HEAD} LANGUAGE E'pl\\x72uby' AS 'n /'\n  ' 2';",
    old_strings=f"SET standard_conforming_strings = f;\nSELECT N'\\';' AS x \\gset\n"
    f"{HEAD[:-13]}, s text = '\\'') RETURNS int LANGUAGE plruby AS 'n / \\'2\\'.to_i';\n"
    "RESET ALL;\nSELECT '\\' AS x \\gset",
    language_in_a_variable=f"\\set lang plruby\n{HALF.replace('plruby', ':lang')};",
    quoted_language="\\set l pl ruby\n\\set é :l\n" + HALF.replace(" plruby", ':"é"') + ";",
    body_variable=f"\\set body 'm = n\\nm \\057 ''2''.to_i'\n{HEAD} LANGUAGE plruby AS:'body';",
    quotes_variable=f"\\set body '$$ n / 2 $$'\n\\set b ':body'\n{HEAD} LANGUAGE plruby AS :b;",
    block_in_a_variable=f"{HALF};\\set body 'a(1) / 2'\nDO :'body' LANGUAGE plruby;",
    signature_in_a_variable=f"\\set head '{HEAD}'\n:head LANGUAGE plruby AS $$ n / 2 $$;",
    setup_in_a_variable=f"\\set setup 'CREATE TABLE t (n int); \\\\set x 1'\n:setup\n{HALF};",
    variable_of_its_branch=f"\\if :yes\n\\set b 'n / 2'\n{HEAD} LANGUAGE plruby AS :'b';\n\\endif",
    variable_of_a_sure_one="\\set on t\n\\if :on\n\\set b 'n / 2'\n\\else\n\\set b n\n\\endif\n"
    f"{HEAD} LANGUAGE plruby AS :'b';",
    condition_from_a_query=f"\\set ok no\nSELECT true AS ok \\gset\n\\if :ok\n{HALF};\n\\endif",
    condition_from_a_program=f"\\set ok no\n\\set ok `echo on`\n\\if :ok\n{HALF};\n\\endif",
    known_branch_inside=f"{HEAD} LANGUAGE\n\\if false\nsql (;\n\\elif on\nplruby\n\\else\n"
    "plruby\n\\endif\nAS $$ n / 2 $$;",
    unknown_branch_inside=f"CREATE TABLE t (\n\\if :yes\nn int)\n\\else\n)\n\\endif\n;{HALF};",
    skipped_ruby=f"\\if off\n{HEAD} LANGUAGE plruby AS 'not ) Ruby';\n\\else\n{HALF};\n\\endif",
    skipped_table="\\if 0\nCREATE TABLE t (n text);\n\\endif\nCREATE TABLE t AS SELECT 2 AS n;\n"
    f"{HEAD} LANGUAGE plruby AS $$ n / fetch_value('TABLE t') $$;",
    branches_differ=f"\\if :no\n{HALF.replace('S int', 'S bigint')};\n\\else\n{HALF};\n\\endif",
    names_like_keywords="CREATE PROCEDURE p() BEGIN ATOMIC SELECT 1 AS case; END;\n"
    f"{HALF};\nBEGIN; END;",
    atomic_outside_routines=f"CREATE VIEW v AS SELECT begin atomic FROM (SELECT 1 begin) t;{HALF};",
    empty_block=f"CREATE PROCEDURE p() BEGIN ATOMIC END; {HALF};",
    connection_not_taken=f"\\if false\n\\c other\n\\endif\n{HALF};",
    connection_perhaps_taken=f"\\if :no\n\\c :other\n\\endif\n{HALF};",
    connection_taken=f"{HALF};\n\\if :yes\n\\if true\n\\c :other\n\\endif\n\\endif\n{HALF};",
    connection_in_the_other_branch=f"\\if :no\n\\c :other\n{HALF};\n\\else\n{HALF};\n\\endif",
    connection_on_the_same_line=f"\\c :other \\set x 1 \\\\ {HALF};",
    connection_in_a_query=f"SELECT 1 AS x\n\\c :other\n\\gset\n{HALF};",
    connection_in_a_variable=f"\\set go '\\\\c :other'\n:go\n{HALF};",
    same_table_elsewhere="CREATE TABLE t (n text);\n\\c :other\nCREATE TABLE t AS SELECT 2 AS n;\n"
    f"{HEAD} LANGUAGE plruby AS $$ n / fetch_value('TABLE t') $$;",
)
def test_ruby_is_found_and_has_its_helpers(prints, script):
    assert prints(script + CALL) == "-2"


@cases(
    ruby_on_its_line=f"COPY t FROM stdin; {HALF};\nx\ny\n\\.",
    ruby_around_the_rows=f"COPY t FROM stdin; {HEAD} LANGUAGE plruby AS 'n /\nx\ny\n\\.\n2';",
    two_on_a_line=f"COPY t FROM stdin; COPY t FROM stdin; {HALF};\nx\n\\.\ny\n\\.",
    sent_later=f"COPY t FROM stdin \\;\n{HALF};\nx\ny\n\\.",
    sent_by_a_command=f"COPY t FROM stdin \\g \\\\ {HALF};\nx\ny\n\\.",
    from_stdout=f"COPY t FROM stdout;\nx\ny\n\\.\n{HALF};",
    source_in_a_variable=f"\\set source stdin\nCOPY t FROM :source;\nx\ny\n\\.\n{HALF};",
    command=f"\\COPY t (a) from STDIN with (format csv)\nx\ny\n\\.\n{HALF};",
    command_for_a_query="CREATE TABLE stdin AS SELECT 'x,y';\n"
    f"\\copy (select * from stdin ) to rows\n\\copy t from rows\n{HALF};",
    before_a_connection=f"\\c :other\n{TABLE}COPY t FROM stdin; \\c :other\nx\ny\n\\.\n{HALF};",
)
def test_copy_keeps_its_rows(prints, script):
    assert prints(TABLE + script + CALL + ROWS) == "-2 x,y"


@pytest.mark.parametrize(
    "first",
    [
        "COPY t FROM stdin;\nx",
        "COPY t FROM stdin",
        "SELECT \\;",
        "SELECT -- no line end",
        "\\set x",
    ],
)
def test_a_file_may_end_anywhere(prints, first):
    assert prints(TABLE + first, f"{HALF};{CALL}") == "-2"


def test_an_included_file_may_connect_and_set(prints):
    Path("sub").mkdir()
    Path("sub/outer.sql").write_text("\\ir inner.sql\n\\q\n\\set body n\n")
    Path("sub/inner.sql").write_text("\\c :other\n\\set body 'n / 2'")
    assert prints(f"\\cd sub\n\\i outer.sql\n{HEAD} LANGUAGE plruby AS :'body';{CALL}") == "-2"


def test_notes_may_follow_a_quit(prints):
    assert prints(f"{HALF};{CALL}\\q\n{HALF};\nThat's all (") == "-2"


def test_a_default_for_a_variable_is_a_guess(prints):
    script = f"\\if :{{?f}}\n\\else\n\\set f a\n\\endif\n{HALF.replace(' a(', ' :f(')};{CALL}"
    assert prints(script, warnings=["the value of :f may be another when psql runs"]) == "-2"


def test_text_about_ruby_stays_text(prints):
    script = f"""{TABLE}-- {HALF};
        INSERT INTO t VALUES ('in LANGUAGE plruby');
        \\echo {IN_A_STRING.split("AS")[0]}
        DO $$ BEGIN
          -- {IN_A_STRING}
          RAISE DEBUG 'no LANGUAGE plruby here';
        END $$;
        CREATE FUNCTION f() RETURNS text LANGUAGE plruby AS $$ "LANGUAGE plruby" $$;
        SELECT f(), a FROM t;"""
    assert prints(script).endswith("plruby LANGUAGE plruby|in LANGUAGE plruby")


def test_a_definition_that_is_only_stored_is_a_warning(prints):
    message = "LANGUAGE plruby is in a string here, where Ruby cannot be compiled"
    script = f"{TABLE}INSERT INTO t VALUES ('{IN_A_STRING}'); {ROWS}"
    assert prints(script, warnings=[message]) == HALF.replace("$$", "'")


def test_a_script_without_ruby_is_unchanged(translate):
    script = f"{TABLE}COPY t FROM stdin; SELECT\n'\n\\.\n1 \\g\n\\if :x\n\\c a \\\\ \\endif\n"
    assert translate(script) == (script, [])


@pytest.mark.parametrize(
    ("script", "report"),
    [
        (f"SELECT '{IN_A_STRING}' \\gexec", "1:46: .* in a string"),
        (f"SELECT '{IN_A_STRING}';\n\\gexec", "1:46: .* in a string"),
        (f"SELECT run('{IN_A_STRING}');", "1:50: .* in a string"),
        (f"DO $a$ BEGIN\n{HALF}; END $a$;", "2:38: .* in a string"),
        ("DO 'BEGIN EXECUTE ''DO $$1$$ '' ||\n''language \"plruby\"''; END';", "2:3: .* a string"),
        (f"DO LANGUAGE plruby $a$\nperform(raw('{HALF}')) $a$;", "2:60: .* in a string"),
        (f"\\set s '{HALF};'\n", "1:46: .* in a string"),
        (f"\\! psql -c '{HALF}'", "1:50: .* in a string"),
        (f":unknown {HALF};", "1:47: error: LANGUAGE plruby would be left"),
        ("GRANT USAGE ON LANGUAGE plruby, sql TO PUBLIC;", "1:16: error: LANGUAGE plruby would"),
        (f"\\set l 'LANGUAGE plruby'\n{HEAD} :l AS 'n';", "2:38: .* more than one word"),
        (
            "\\set l plruby\n" + f"{HEAD} LANGUAGE :l AS 'n';".replace(" ", "\xa0"),
            "2:1: error: syntax error.*\n.*\n.*\nnote: .* no-break space",
        ),
        ("CREATE FUNCTON a() RETURNS int LANGUAGE :l AS 'n';", '1:8: .* near "FUNCTON"'),
        (f"{HEAD} LANGUAGE :l AS 'n / 2';", "1:47: error: the value of :l is known only"),
        (f"\\set b `cat a.rb`\n{HEAD} LANGUAGE plruby AS :'b';", "2:57: .* :'b' is known only"),
        (
            f"\\set b 1\n\\if :x\n\\set b 2\n\\endif\n{HEAD} LANGUAGE plruby AS :'b';",
            "5:57: .* :'b' is known only",
        ),
        (
            f"\\set b 1\nSELECT 2 AS b \\gset\n{HEAD} LANGUAGE plruby AS :'b';",
            "3:57: .* :'b' is known only",
        ),
        (f"{HALF.replace('n int', 'n :type')};", "1:21: .* :type is known only"),
        (f"\\set b 'n.upcse'\n{HEAD} LANGUAGE plruby AS :'b';", '2:57: .* method "upcse"'),
        (f"{HEAD}\n\\echo x\nLANGUAGE plruby AS 'n' NONSENSE;", '3:24: .* near "NONSENSE"'),
        (f"{HALF}\n\\if :x\nSTRICT\n\\endif\n;", r"1:1: error: an \\if chooses a part"),
        (f"{HEAD}\n\\c other\nLANGUAGE plruby AS 'n';", r"1:1: error: \\connect comes before"),
        (f"{HEAD} LANGUAGE plruby AS E'\\xff';", "1:57: error: invalid escape"),
        ("\\set q ''''\nSELECT :q;", "2:8: error: unterminated quoted string in the value of :q"),
        ("\\if :x\nSELECT 1;", r"1:1: error: unterminated \\if"),
        ("SELECT 1;\n\\endif", r"2:1: error: \\endif without \\if"),
        ("\\if :x\n\\else\n\\elif :y\n\\endif", r"3:1: error: \\elif after \\else"),
        ("\\i outer.sql", "1:1: error: outer.sql holds Ruby"),
    ],
)
def test_what_cannot_be_compiled_is_an_error(translate, script, report):
    Path("outer.sql").write_text("\\i inner.sql")
    Path("inner.sql").write_text(HALF)
    errors = [each for each in translate(script)[1] if ": error: " in each]
    assert len(errors) == 1
    assert re.match(f"in.sql:{report}", errors[0])


def test_an_unknown_language_with_a_body_in_sql_is_no_error(translate):
    _, problems = translate(f"{HEAD} LANGUAGE :l AS 'BEGIN RETURN n; END';")
    assert [problem.split(": ")[1] for problem in problems] == ["warning"]


def test_a_variable_may_complete_a_statement(translate):
    assert translate("SELECT 1 + :n; SELECT 1 ORDER :rest; :statement;")[1] == []


def test_a_quit_before_another_file_is_a_warning(translate):
    _, (problem,) = translate("\\q\n", "SELECT 1;")
    assert problem.startswith("in.sql:1:1: warning: psql stops here")
