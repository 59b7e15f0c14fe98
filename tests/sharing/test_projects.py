"""`plruby check` and `plruby compile` on Ruby files."""

import json
import os
import pty
import subprocess

import pytest

from tests.export.clients import psql
from tests.sharing.conftest import ENVIRONMENT, PLRUBY

HEAD = "#:: FUNCTION f(n int) RETURNS text\n"
AS_SAVED = {
    "a byte order mark": {
        "main.rb": f'\ufeffrequire_relative "lib"\n{HEAD}def f(n) = word(n)\n',
        "lib.rb": '\ufeffdef word(n) = "é#{n}"\n',
    },
    "CRLF": {
        "main.rb": f"{HEAD}def f(n)\n  <<~A\n    #{{n}}\n    b\n  A\nend\n".replace("\n", "\r\n")
    },
    "frozen literals in one file only": {
        "main.rb": f'require_relative "lib"\n{HEAD}def f(n) = ["a".frozen?, word.frozen?].inspect',
        "lib.rb": '# frozen_string_literal: true\ndef word = "a"\n',
    },
    "another encoding": {
        "main.rb": f'# encoding: iso-8859-1\n{HEAD}def f(n) = "é".size.to_s\n'.encode("latin-1")
    },
    "__END__": {"main.rb": f"{HEAD}def f(n) = n.to_s\n__END__\n{HEAD}def f( = ]\n"},
    "spaces and accents": {
        "main.rb": f'require_relative "mes données/café"\n{HEAD}def f(n) = (n * PRIX).to_s\n',
        "mes données/café.rb": 'require_relative "../le prix.rb"\n',
        "le prix.rb": "PRIX = 3\n",
    },
    "a circle": {
        "main.rb": f'LOG = []\nrequire_relative "a"\n{HEAD}def f(n) = LOG.inspect\n',
        "a.rb": 'LOG << :a\nrequire_relative "b"\nLOG << :a_end\n',
        "b.rb": 'LOG << :b\nrequire_relative "a"\nrequire_relative "main"\nLOG << :b_end\n',
    },
    "a script's own part": {
        "main.rb": f"{HEAD}def f(n) = n.to_s\nif __FILE__ == $0\n  puts f(gets.to_i)\nend\n"
    },
    "more than compiles": {
        "main.rb": f'require_relative "lib"\n{HEAD}def f(n) = Tool.new.twice(n).to_s\n',
        "lib.rb": """
            require "net/http"
            class Client
              def method_missing(name) = Net::HTTP.get(URI(name.to_s))
              %i[a b].each { |name| define_method(name) { Thread.new { eval "1" } } }
            end
            class Tool
              def twice(n) = n * 2
              def home = `echo #{ENV["HOME"]}`
            end
        """,
    },
}


@pytest.mark.parametrize("files", AS_SAVED.values(), ids=AS_SAVED)
def test_files_behave_as_in_ruby(write, plruby, target, files):
    write(files)
    ruby = ["ruby", "-W0", "-Ku", "-e", 'require "./main"; print f(7)']
    wanted = subprocess.check_output(ruby, env=os.environ | {"LC_ALL": "C.UTF-8"}).decode()
    done = plruby("push", "main.rb")
    assert (done.status, done.err) == (0, "")
    assert target.value("SELECT f(7)") == wanted


def test_each_kind_of_routine(write, plruby, target):
    source = """
        #:: FUNCTION shop.label(name text, times int DEFAULT 2)
        #::   RETURNS text IMMUTABLE
        # An ordinary comment.
        def label(name, times: 1) = name * times

        #:: FUNCTION shop.squares(n int) RETURNS TABLE (root int, square bigint)
        def squares(n) = (1..n).map { |i| { root: i, square: i * i } }

        #:: PROCEDURE shop.bump(INOUT n int)
        def bump(n) = n + 1

        #:: FUNCTION shop.loud(name text) RETURNS text
        def loud(name) = label(name, times: 3).upcase
    """
    write({"db/deep/shop.rb": source})
    status, script, said = plruby("compile", "db")
    assert (status, said) == (0, "")
    psql(target, script + script)
    assert target.rows("SELECT shop.label('a'), shop.loud('b')") == [("aa", "BBB")]
    assert target.rows("SELECT * FROM shop.squares(2)") == [(1, 1), (2, 4)]
    assert target.value("CALL shop.bump(1)") == 2


def test_a_script_requires_a_file_beside_it(write, plruby, target):
    body = 'require_relative "../lib/tax"\ntax(n)'
    script = f"CREATE FUNCTION f(n int) RETURNS int LANGUAGE plruby AS $${body}$$;"
    write({"sql/in.sql": script, "lib/tax.rb": "def tax(n) = n / 5"})
    psql(target, plruby("compile", "sql/in.sql").out)
    assert target.value("SELECT f(20)") == 4


FAULTY = {
    "main.rb": f"""require_relative "lib"
{HEAD}def f(n)
  a = "x".upcse
  b = half(n)
  a.size + b.anything
  n.lenght
end
""",
    "lib.rb": "def half(n)\n  n.halve\nend\n",
}


def test_every_independent_error_is_reported_in_its_file(write, plruby):
    write(FAULTY)
    status, out, _ = plruby("check", "main.rb", "--format", "json")
    found = [(each["file"], each["line"], each["column"]) for each in json.loads(out)]
    assert (status, found) == (1, [("lib.rb", 2, 5), ("main.rb", 4, 11), ("main.rb", 7, 5)])
    assert plruby("check", "main.rb", "--format", "github").out.splitlines()[1] == (
        '::error file=main.rb,line=4,col=11::undefined method "upcse" for String'
        '%0AThis is in f.%0ADid you mean "upcase"?'
    )


def test_strict_fails_on_a_warning(write, plruby):
    write({"main.rb": "#:: FUNCTION f(s text) RETURNS void\ndef f(s) = execute('DROP TABLE ' + s)"})
    lenient, strict = plruby("check", "main.rb"), plruby("check", "--strict", "main.rb")
    assert (lenient.status, strict.status) == (0, 1)
    assert lenient.out.startswith("main.rb:2:")
    assert strict.out == lenient.out


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (f"{HEAD}x = 1", "main.rb:1:5: error: this head has no method"),
        (f"{HEAD}def f(a, b) = a", 'main.rb:2:1: error: the head gives "f" 1 argument, and'),
        ("#:: FUNCTION f(n int RETURNS int\ndef f(n) = n", "main.rb:1:22: error: syntax error"),
        ("#:: FUNCTION f(n itn) RETURNS int\ndef f(n) = n", 'error: type "itn" does not exist'),
        (f'require_relative "gone"\n{HEAD}def f(n) = ""', 'main.rb:1:1: error: cannot load "gone"'),
        (f"{HEAD}def f(n) = (", "main.rb:2:"),
        (f'{HEAD}def f(n) = ""\n{HEAD}def g(n) = "g"', "main.rb:3:5: error: f is declared twice"),
        (f'{HEAD}def f(n) = "\xff"'.encode("latin-1"), "main.rb:2:13: error:"),
    ],
)
def test_a_fault_has_its_place(write, plruby, target, source, said):
    write({"main.rb": source})
    status, _, err = plruby("push", "main.rb")
    assert status == 1
    assert said in err
    assert target.value("SELECT to_regproc('f') IS NULL")


def test_a_large_project_shows_progress_on_a_terminal(write, target):
    routine = "#:: FUNCTION f{0}(n int) RETURNS int\ndef f{0}(n) = Tax.of(n) + {0}\n"
    write({"tax.rb": "module Tax\n  def self.of(n) = n / 5\nend"})
    for n in range(10):
        routines = "".join(routine.format(n * 4 + k) for k in range(4))
        write({f"db/part{n}.rb": f'require_relative "../tax"\n{routines}'})
    ours, theirs = pty.openpty()
    command = [*PLRUBY, "check", "db", "--dsn", f"dbname={target.name}"]
    subprocess.run(command, env=os.environ | ENVIRONMENT, stderr=theirs, check=True)
    assert b"db: " in os.read(ours, 100_000)
