"""Nothing stored is lost: dumps, upgrades, standbys, concurrent changes and other encodings."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from plx_py.deploy.cluster import Cluster
from plx_py.deploy.postgres import find_postgres
from plx_py.deploy.throwaway import throwaway_server, with_extension
from tests.support.database import Database, definition
from tests.support.programs import dump, has_loaded_python, psql, run

HERE = Path(__file__).parent
SHOP = (HERE / "shop.sql").read_text(encoding="utf-8")
DEFINITIONS = """
SELECT proname, prosrc, plruby.source(oid) FROM pg_proc
WHERE prolang = (SELECT oid FROM pg_language WHERE lanname = 'plruby') ORDER BY 1
"""


@pytest.fixture
def shop(new_database):
    database = new_database()
    database.execute(SHOP)
    return database


def assert_shop_reads(db):
    assert db.value("SELECT a_summary(NULL)") == "Total:\t12.00 €\n"
    assert db.column("SELECT a_halves(3)") == ["divided by 0", "-1 0.5 6", "-1 1.0 3"]
    assert not has_loaded_python(db)


def assert_shop_works(db):
    assert_shop_reads(db)
    assert db.value("INSERT INTO orders VALUES (3, ' cy', 1, 'open') RETURNING customer") == "Cy"
    db.execute("CALL a_pay(3)")
    assert db.value("SELECT a_summary('All')") == "All:\t13.20 €\n"


@pytest.mark.parametrize("format", ["plain", "custom", "directory"])
def test_dump_and_restore(shop, new_database, tmp_path, format):
    copy = new_database(extension=False)
    if format == "plain":
        psql(copy.name, dump(shop.name))
    else:
        jobs = ["--jobs=3"] if format == "directory" else []
        run("pg_dump", f"--format={format}", *jobs, "--file", tmp_path / "dump", shop.name)
        run("pg_restore", "--exit-on-error", "--jobs=3", "--dbname", copy.name, tmp_path / "dump")
    assert dump(copy.name) == dump(shop.name)
    assert_shop_works(copy)
    assert copy.rows("SELECT * FROM plruby.check()") == []


@pytest.mark.usefixtures("bare")
def test_restore_with_the_core_missing(shop):
    with throwaway_server() as server, Database(server.dsn) as copy:
        core = server.cluster.postgres.pkglibdir / "plruby.d"
        core.rename(core.with_name("elsewhere"))
        psql(server.dsn, dump(shop.name))
        assert_shop_works(copy)
        assert copy.rows(DEFINITIONS) == shop.rows(DEFINITIONS)

        report = copy.error(definition("() RETURNS int", "1"))
        assert report.message == "could not load the plruby compiler"
        assert "plruby install" in report.hint
        assert copy.error("SELECT * FROM plruby.check()").message == report.message

        core.with_name("elsewhere").rename(core)
        packages = core / "packages"
        shutil.move(packages / "pglast", core)
        assert "pglast" in copy.error(definition("() RETURNS int", "1")).detail
        shutil.move(core / "pglast", packages)
        copy.create("() RETURNS int", "1")
        assert copy.value("SELECT f()") == 1
        assert "Traceback" not in server.cluster.log.read_text()


@pytest.mark.parametrize("fixture", sorted(HERE.glob("dumps/*.sql")), ids=lambda path: path.stem)
def test_a_dump_of_a_released_stored_form_loads(new_database, fixture):
    """These files are never regenerated: they stand for our users' backups."""
    copy = new_database(extension=False)
    psql(copy.name, fixture.read_text(encoding="utf-8"))
    assert_shop_works(copy)
    assert copy.rows("SELECT * FROM plruby.check() WHERE status = 'broken'") == []


def test_pg_upgrade(root):
    """From the major that `./dev test --pg 18` provides (17), else within the server's own."""
    newer = with_extension(find_postgres(), root / "newer")
    older = os.environ.get("PLRUBY_OLDER_PG_CONFIG")
    old = Cluster(find_postgres(older) if older else newer, root / "old")
    new = Cluster(newer, root / "new")
    for cluster in (old, new):
        cluster.initialize("--data-checksums")
    with old.running(keep_data=True), Database(old.dsn("postgres")) as db:
        db.execute(f"CREATE EXTENSION plruby; {SHOP}")
        definitions = db.rows(DEFINITIONS)
    new.run(
        "pg_upgrade",
        *("--old-bindir", old.postgres.bindir, "--new-bindir", newer.bindir),
        *("--old-datadir", old.data, "--new-datadir", new.data, "--username", "postgres"),
        *("--old-options", "-c fsync=off", *["--no-sync"] * (newer.major >= 15)),
    )
    with new.running(), Database(new.dsn("postgres")) as db:
        assert_shop_works(db)
        assert db.rows(DEFINITIONS) == definitions
        db.execute("SELECT plruby.recompile('a_summary')")


def test_a_streaming_standby(root):
    with throwaway_server() as server, Database(server.dsn) as primary:
        standby = Cluster(server.cluster.postgres, root / "standby")
        options = ("--write-recovery-conf", "--checkpoint=fast", "--no-sync")
        standby.run("pg_basebackup", *options, "--pgdata", standby.data, "--dbname", server.dsn)
        with standby.running(), Database(standby.dsn(primary.name)) as db:
            primary.execute(SHOP)
            written = primary.value("SELECT pg_current_wal_flush_lsn()")
            deadline = time.monotonic() + 60
            while not db.value("SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn", written):
                assert time.monotonic() < deadline
                time.sleep(0.02)
            assert db.rows(DEFINITIONS) == primary.rows(DEFINITIONS)
            assert_shop_reads(db)
            db.execute("DO LANGUAGE plruby 'puts with_tax(5)'")
            assert [notice.message for notice in db.notices] == ["6.00"]
            assert db.rows("SELECT * FROM plruby.check()") == []
            assert db.error("SELECT plruby.recompile('with_tax')").sqlstate == "25006"


def test_replacing_a_function_under_load(new_database, tmp_path):
    db = new_database()
    db.create("(n int) RETURNS int", "n")
    script = tmp_path / "call.sql"
    script.write_text("SELECT 1 / (f(5) % 5 = 0)::int")
    versions = 0
    with ThreadPoolExecutor() as pool:
        load = pool.submit(run, "pgbench", "-n", "-c3", "-T2", "-Mprepared", "-f", script, db.name)
        while not load.done() or versions < 10:
            versions += 1
            db.create("(n int) RETURNS int", f"total = 0\n{versions}.times {{ total += n }}\ntotal")
            db.execute("SELECT plruby.recompile('f')")
    assert "aborted" not in load.result()
    assert db.value("SELECT f(1)") == versions


def test_recompile_does_not_undo_a_concurrent_replacement(new_database):
    db = new_database()
    db.execute("CREATE TABLE t AS SELECT 1 AS n")
    db.create("() RETURNS text", 'fetch_value("SELECT n FROM t").to_s')
    with Database(dbname=db.name) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN; ALTER TABLE t ALTER n TYPE float8")
        other.create("() RETURNS text", "'newer'")
        recompile = pool.submit(db.execute, "SELECT plruby.recompile('f')")
        while not other.value(
            "SELECT count(*) FROM pg_locks WHERE NOT granted AND pid = %s", pid(db)
        ):
            assert not recompile.done()
            time.sleep(0.01)
        other.execute("COMMIT")
        assert recompile.exception().sqlstate == "40001"
    assert db.value("SELECT f()") == "newer"


def pid(database):
    return database.connection.info.backend_pid


def test_parallel_workers_run_compiled_code(db):
    db.create("(n int) RETURNS text IMMUTABLE PARALLEL SAFE", '"#{-n / 3}:#{n / 4.0}".upcase')
    db.execute("CREATE TABLE t AS SELECT generate_series(1, 2000) AS n")
    query = "SELECT count(DISTINCT v), max(v) FROM (SELECT f(n) AS v FROM t OFFSET 0) AS calls"
    serial = db.rows(query)
    db.execute("""
        SET LOCAL parallel_setup_cost = 0; SET LOCAL parallel_tuple_cost = 0;
        SET LOCAL min_parallel_table_scan_size = 0; SET LOCAL parallel_leader_participation = off
    """)
    assert "Gather" in "".join(db.column(f"EXPLAIN {query}"))
    assert db.rows(query) == serial


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_other_encodings(new_database, encoding):
    db = new_database(f"ENCODING {encoding} LOCALE 'C'")
    assert any("bytes" in notice.message for notice in db.notices) == (encoding == "SQL_ASCII")
    body = 'é = fetch_one("SELECT * FROM café").thé\n"#{é} à #{lieu}\\u00e9"'
    db.execute("CREATE TABLE café AS SELECT 'crème'::text AS thé")
    db.create("(lieu text) RETURNS text", body)
    assert db.rows("SELECT f('Nîmes'), plruby.source('f')") == [("crème à Nîmesé", body)]
    assert (
        'column "théé"' in db.error("DO LANGUAGE plruby 'query(\"SELECT théé FROM café\")'").message
    )

    # The checksum holds in any encoding, so this restore compiles nothing.
    copy = new_database(extension=False)
    psql(copy.name, dump(db.name, "--encoding=UTF8", "--exclude-table=café"))
    assert copy.rows(DEFINITIONS) == db.rows(DEFINITIONS)


def test_the_caret_in_other_encodings(new_database):
    statement = "DO LANGUAGE plruby $$ 'éé'.upcse $$"
    assert new_database("ENCODING LATIN1 LOCALE 'C'").error(statement).at == "upcse $$"
    # Under SQL_ASCII the server counts bytes.
    assert new_database("ENCODING SQL_ASCII LOCALE 'C'").error(statement).at == "upcse $$"[2:]


def test_text_that_an_encoding_cannot_hold_is_refused(new_database):
    latin = new_database("ENCODING LATIN1 LOCALE 'C'")
    assert latin.error("DO LANGUAGE plruby 'puts \"\\u20ac\"'").sqlstate == "22P05"
    raw = new_database("ENCODING SQL_ASCII LOCALE 'C'")
    invalid = "format('DO LANGUAGE plruby %L', convert_from('\\x23e9', 'SQL_ASCII'))"
    assert raw.error(f"DO $$ BEGIN EXECUTE {invalid}; END $$").sqlstate == "22021"
