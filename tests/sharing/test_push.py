"""`plruby push`, as a plain user on a database without the extension."""

import os
import signal
import subprocess
import time
from functools import partial

import pytest

from tests.sharing.conftest import ENVIRONMENT, PLRUBY
from tests.support.database import Database

FILES = {
    "db/shop.rb": """require_relative "../lib/tax"

#:: FUNCTION shop.gross(net int) RETURNS int IMMUTABLE
def gross(net) = Tax.new(net).added(5)

#:: FUNCTION shop.dearest() RETURNS text STABLE
def dearest = (fetch_value("SELECT max(price) FROM items") / 2).to_s

#:: FUNCTION shop.share(net int, parts int) RETURNS int
def share(net, parts) = Tax.new(net).added(parts)
""",
    "lib/tax.rb": """class Tax
  def initialize(net) = @net = net
  def added(parts)
    raise ArgumentError, "too many" if parts > 100
    @net + @net / parts
  end
end
""",
}
STATE = """
SELECT array_agg(oid || ' ' || xmin ORDER BY oid) || (SELECT count(*)::text FROM pg_namespace)
FROM pg_proc WHERE oid > 16383
"""


@pytest.fixture
def user(target):
    name = f"pusher_{os.getpid()}"
    target.execute(f"CREATE ROLE {name} LOGIN; GRANT CREATE ON DATABASE {target.name} TO {name}")
    target.execute("CREATE TABLE items (price int); INSERT INTO items VALUES (7)")
    target.execute(f"GRANT SELECT ON items TO {name}")
    yield name
    target.execute(f"DROP OWNED BY {name} CASCADE; DROP ROLE {name}")


@pytest.fixture
def push(write, plruby, user):
    write(FILES)
    return partial(plruby, "push", "db", PGUSER=user)


def edited(name, old, new):
    assert old in FILES[name]
    return {name: FILES[name].replace(old, new)}


def test_a_second_push_changes_nothing(push, target):
    before, rehearsal = target.value(STATE), push("--dry-run")
    assert (rehearsal.status, target.value(STATE)) == (1, before)
    status, out, err = push()
    assert (status, err) == (0, "")
    assert "create function shop.gross(integer)" in out.splitlines()
    assert rehearsal.out.splitlines() == [f"would {line}" for line in out.splitlines()]
    assert target.rows("SELECT shop.gross(10), shop.dearest()") == [(12, "3")]
    pushed = target.value(STATE)
    assert push() == push("--dry-run") == (0, "nothing to change\n", "")
    assert target.value(STATE) == pushed


def test_a_dry_run_notices_a_migration_and_needs_no_right_to_write(push, target):
    push()
    target.execute("ALTER TABLE items ALTER price TYPE float8")
    noticed = push("--dry-run", PGOPTIONS="-c default_transaction_read_only=on")
    assert noticed.status == 1
    assert noticed.out.splitlines()[-1] == "would replace function shop.dearest()"
    push()
    assert target.value("SELECT shop.dearest()") == "3.5"


def test_owners_and_grants_stay_and_nothing_is_dropped(push, write, target, user):
    push()
    target.execute("REVOKE EXECUTE ON FUNCTION shop.gross FROM PUBLIC")
    rights = "SELECT proowner::regrole::text, proacl::text FROM pg_proc WHERE proname = 'gross'"
    before = target.rows(rights)
    write(edited("db/shop.rb", "#:: FUNCTION shop.dearest", "# FUNCTION shop.dearest"))
    write(edited("lib/tax.rb", "@net + @net", "@net - @net"))
    assert push(PGUSER=os.environ["PGUSER"]).out.splitlines() == [
        "replace function shop.gross(integer)",
        "replace function shop.share(integer, integer)",
        "left in place, though no file has it: shop.dearest()",
    ]
    assert (target.rows(rights), before[0][0]) == (before, user)
    assert target.rows("SELECT shop.gross(10), shop.dearest()") == [(8, "3")]


def test_a_change_of_the_head_alone_is_pushed(push, write, target):
    push()
    write(edited("db/shop.rb", "IMMUTABLE", "STABLE"))
    assert push().out == "replace function shop.gross(integer)\n"
    assert target.value("SELECT provolatile FROM pg_proc WHERE proname = 'gross'") == "s"


def test_a_setting_that_was_altered_by_hand_is_noticed(push, target):
    push()
    target.execute("ALTER FUNCTION shop.gross VOLATILE")
    assert push("--dry-run") == (1, "would replace function shop.gross(integer)\n", "")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("added(parts)", "addde(parts)", 'undefined method "addde"'),
        ("parts int) RETURNS int", "parts int) RETURNS bigint", "A push drops nothing"),
    ],
)
def test_a_push_that_fails_changes_nothing(push, write, target, old, new, said):
    push()
    before = target.value(STATE)
    write(edited("lib/tax.rb", "@net + @net", "@net - @net"))
    write(edited("db/shop.rb", old, new))
    status, out, err = push()
    assert (status, out, target.value(STATE)) == (1, "", before)
    assert said in err


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_push_that_is_interrupted_changes_nothing(push, write, target, user, how):
    """It has replaced the first function, and waits for the last."""
    push()
    before = target.value(STATE)
    write(edited("lib/tax.rb", "@net + @net", "@net - @net"))
    waiting = (
        "SELECT count(*) FROM pg_stat_activity WHERE usename = %s AND wait_event_type = 'Lock'"
    )
    command = [*PLRUBY, "push", "db", "--dsn", f"dbname={target.name} user={user}"]
    command = ["env", "--default-signal=INT", *command]  # A background job would ignore it.
    with Database(dbname=target.name) as other, other.scratch():
        other.execute("ALTER FUNCTION shop.share COST 7")
        pushing = subprocess.Popen(command, env=os.environ | ENVIRONMENT, stderr=subprocess.PIPE)
        while not target.value(waiting, user):
            assert pushing.poll() is None
            time.sleep(0.05)
        pushing.send_signal(how)
        assert b"Traceback" not in pushing.communicate()[1]
    assert pushing.returncode != 0
    assert target.value(STATE) == before


def test_a_run_time_error_leads_to_the_file(push, target):
    push()
    assert (
        target.error("SELECT shop.share(1, 101)").detail == "Raised at lib/tax.rb:4 in Tax#added."
    )
    context = target.error("SELECT shop.share(1, 0)").context
    assert target.column("SELECT plruby.locate(%s)", context) == ["lib/tax.rb:5 in Tax#added"]


POLICY = """#:: FUNCTION shop.is_mine(tenant bigint) RETURNS boolean STABLE
def is_mine(tenant) = tenant == current_setting("app.tenant").to_i

#:: FUNCTION shop.grade(score int) RETURNS text IMMUTABLE
def grade(score) = score >= 90 ? "A" : "B"
"""


@pytest.mark.parametrize(("flags", "language"), [((), "sql"), (("--no-inline",), "plpgsql")])
def test_one_expression_is_pushed_for_the_planner_to_inline(push, write, target, flags, language):
    write({"db/policy.rb": POLICY})
    assert push(*flags).status == 0
    assert push(*flags, "--dry-run").status == 0
    named = "SELECT lanname FROM pg_proc p, pg_language l WHERE l.oid = prolang AND proname = %s"
    assert {target.value(named, name) for name in ("is_mine", "grade")} == {language}
    target.execute("SET app.tenant = '7'")
    query = "SELECT shop.grade(price) FROM items WHERE shop.is_mine(price)"
    assert target.rows(query) == [("B",)]
    plan = "".join(target.column(f"EXPLAIN (VERBOSE) {query}"))
    assert ("shop." in plan) == (language == "plpgsql")
