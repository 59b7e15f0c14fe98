"""A database of each earlier release: under the new code, after the update, after a restore."""

import re

import pytest

from plx_py.cli import main
from plx_py.deploy import files, helpers
from plx_py.emit import stored
from plx_py.export.helpers import prelude
from tests.support.database import definition
from tests.support.programs import dump, has_loaded_python, psql, run
from tests.support.releases import FIRST, RELEASES, restored

UPDATE = "ALTER EXTENSION plruby UPDATE"

# Every member of the extension and everything in its schema, with all that defines it.
OBJECTS = """
WITH member AS (
  SELECT classid, objid FROM pg_depend WHERE deptype = 'e'
  AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'plruby')
), inside AS (
  SELECT classid, objid FROM pg_depend
  WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'plruby'::regnamespace
)
SELECT pg_describe_object(classid, objid, 0), concat_ws(E'\\n',
  (classid, objid) IN (TABLE member), obj_description(objid, classid::regclass::name),
  (SELECT concat(proowner, proacl, CASE WHEN prokind <> 'a' THEN pg_get_functiondef(oid) END)
   FROM pg_proc WHERE oid = objid),
  (SELECT to_jsonb(a) - 'aggfnoid' FROM pg_aggregate a WHERE aggfnoid = objid),
  (SELECT concat(typowner, typacl, typtype, typbasetype::regtype) FROM pg_type WHERE oid = objid),
  (SELECT concat(nspowner, nspacl) FROM pg_namespace WHERE oid = objid),
  (SELECT concat(lanowner, lanacl, lanpltrusted, lanplcallfoid::regproc, laninline::regproc,
                 lanvalidator::regproc) FROM pg_language WHERE oid = objid))
FROM (TABLE member UNION TABLE inside) AS objects
"""
# What stored code relies on, for each name. A helper's body is not among it.
SIGNATURES = """
SELECT proname, array_agg(signature ORDER BY signature) FROM pg_proc, concat_ws(' ',
  pg_get_function_arguments(oid), '->', pg_get_function_result(oid), prokind, provolatile,
  proparallel, (SELECT to_jsonb(a) - 'aggfnoid' FROM pg_aggregate a WHERE aggfnoid = oid)
) AS signature
WHERE pronamespace = 'plruby'::regnamespace GROUP BY 1
UNION ALL
SELECT 'type ' || typname, ARRAY[typbasetype::regtype::text]
  || ARRAY(SELECT attname || ' ' || atttypid::regtype FROM pg_attribute
           WHERE attrelid = typrelid ORDER BY attnum)
  || ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)
FROM pg_type t WHERE typnamespace = 'plruby'::regnamespace
"""
BODIES = """
SELECT proname, array_agg(prosrc ORDER BY oid::regprocedure::text) FROM pg_proc
WHERE pronamespace = 'plruby'::regnamespace AND probin IS NULL GROUP BY 1
"""
CODE = "SELECT proname, prosrc FROM pg_proc WHERE pronamespace = 'public'::regnamespace"


@pytest.fixture(params=RELEASES, ids=str)
def release(request):
    return request.param


@pytest.fixture
def old(release, new_database):
    database = new_database(extension=False)
    release.create_extension(database)
    return database


def broken_signatures(released, current):
    now = dict(current.rows(SIGNATURES))
    return sorted(name for name, was in released.rows(SIGNATURES) if now.get(name) != was)


def differences(one, other):
    return sorted({name for name, _ in set(one.rows(OBJECTS)) ^ set(other.rows(OBJECTS))})


def test_an_application_works_at_every_step(release, old, new_database):
    release.load_app(old)
    release.assert_app_works(old)
    old.execute(UPDATE)
    assert old.notices == []
    release.assert_app_works(old)
    copy = restored(old, new_database)
    release.assert_app_works(copy)
    assert dict(copy.rows(CODE)) == dict(old.rows(CODE))
    assert copy.rows("SELECT * FROM plruby.check() WHERE status = 'broken'") == []
    copy.execute("SELECT plruby.recompile(function) FROM plruby.check()")
    release.assert_app_works(restored(copy, new_database))


def test_an_export_beside_the_extension_works_at_every_step(release, old, db):
    psql(old.name, release.read("export.sql.xz"))
    release.assert_app_works(old)
    old.execute(UPDATE)
    release.assert_app_works(old)
    assert differences(old, db) == []


@pytest.mark.parametrize("export", [False, True], ids=["extension", "exported"])
def test_an_archive_of_0_1_0_is_mended_before_its_rows(new_database, tmp_path, export):
    """As docs/upgrading.md has it."""
    old, copy = new_database(extension=False), new_database(extension=False)
    if export:
        psql(old.name, FIRST.read("export.sql.xz"))
    else:
        FIRST.create_extension(old)
        FIRST.load_app(old)
    archive, source, output = (tmp_path / name for name in ("old.dump", "in.sql", "out.sql"))
    run("pg_dump", "-Fc", "-f", archive, old.name)
    run("pg_restore", "--section=pre-data", "-d", copy.name, archive)
    if export:
        functions = FIRST.read("app.sql").partition("CREATE TABLE")[0]
        source.write_text(functions.replace("CREATE FUNCTION", "CREATE OR REPLACE FUNCTION"))
        assert main(["compile", str(source), "-o", str(output)]) == 0
        psql(copy.name, output.read_text(encoding="utf-8"))
    else:
        copy.execute("SELECT plruby.recompile(function) FROM plruby.check()")
    run("pg_restore", "--section=data", "--section=post-data", "-d", copy.name, archive)
    FIRST.assert_app_works(copy)


def test_a_plain_dump_of_0_1_0_loads_with_a_search_path(new_database):
    """As docs/upgrading.md has it."""
    old, copy = new_database(extension=False), new_database(extension=False)
    FIRST.create_extension(old)
    FIRST.load_app(old)
    script = dump(old.name).replace("'search_path', ''", "'search_path', 'public'")
    run("psql", "-Xq", copy.name, input=script)
    assert copy.value("SELECT to_regclass('posts_initial') IS NULL") == (copy.version >= 17)
    copy.execute("SELECT plruby.recompile(function) FROM plruby.check()")
    copy.execute("CREATE INDEX IF NOT EXISTS posts_initial ON posts (initial(title))")
    FIRST.assert_app_works(copy)


def test_an_updated_database_equals_a_fresh_one(old, db):
    assert differences(old, db) != []
    old.execute(UPDATE)
    assert differences(old, db) == [], (
        "An update runs sql/helpers/, sql/plruby.sql and sql/updates/. "
        "Make any other change, such as a DROP, in the newest file of sql/updates/ too."
    )


def test_released_helpers_keep_their_signatures(old, db):
    assert broken_signatures(old, db) == [], (
        "Stored code calls these. Keep each as it was released, with no new overload, "
        "and give the new form a new name."
    )


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ("DROP FUNCTION plruby.whole", "whole"),
        ("CREATE FUNCTION plruby.whole(text) RETURNS int RETURN 1", "whole"),
        ("ALTER FUNCTION plruby.whole STABLE", "whole"),
        ("ALTER TYPE plruby.date_list3 ADD ATTRIBUTE n int", "type date_list3"),
    ],
)
def test_a_broken_signature_is_noticed(new_database, db, change, broken):
    other = new_database()
    other.execute(f"ALTER EXTENSION plruby DROP FUNCTION plruby.whole; {change}")
    assert broken_signatures(db, other) == [broken]


def test_the_helpers_versions_are_recorded():
    changed = helpers.versions().items() ^ helpers.recorded_versions().items()
    assert sorted({name for name, _ in changed}) == [], (
        "Run: ./dev run python tools/helper_versions.py"
    )


def test_a_corrected_helper_has_a_higher_version(old, db):
    def read(bodies):
        stamp = re.match(helpers.VERSION_PATTERN, bodies[0])
        plain = [re.sub(rf"{helpers.VERSION_PATTERN}\*/ ", "", body) for body in bodies]
        return int(stamp[1]) if stamp else 1, plain

    now = {name: read(bodies) for name, bodies in db.rows(BODIES)}
    was = {name: read(bodies) for name, bodies in old.rows(BODIES)}
    changed = [name for name in helpers.versions() if name in was.keys() & now.keys()]
    too_low = [n for n in changed if now[n][1] != was[n][1] and now[n][0] <= was[n][0]]
    assert too_low == [], "Raise their numbers in sql/helper_versions.txt."


def test_each_release_has_an_update():
    updates = sorted(path.stem for path in files.SQL.glob("updates/*.sql"))
    assert updates == list(map(str, RELEASES)), (
        "Each earlier release needs sql/updates/VERSION.sql, which may hold only a comment, "
        "and the files that tests/platform/releases/README.md lists."
    )


def test_a_plain_owner_updates_and_grants_stay(new_database, db):
    old = new_database(extension=False)
    with old.scratch():
        owner = f"owner_of_{old.name}"
        old.execute(f"CREATE ROLE {owner}")
        FIRST.create_extension(old)
        old.execute(f"""
            DROP EXTENSION plruby; GRANT CREATE ON DATABASE {old.name} TO {owner}; SET ROLE {owner};
            CREATE EXTENSION plruby VERSION '{FIRST}'; REVOKE USAGE ON LANGUAGE plruby FROM PUBLIC;
            {UPDATE}
        """)
        assert differences(old, db) == ["language plruby"]
        assert not old.value("SELECT has_language_privilege('public', 'plruby', 'USAGE')")


@pytest.mark.parametrize(
    ("kind", "name", "body"),
    [
        ("FUNCTION", "int_div", "(n / -3).to_s"),
        ("FUNCTION", "nil_error", "(n + 1).to_s"),
        ("TYPE", "text_list1", "n.to_s.chars.each_slice(2).to_a.inspect"),
    ],
)
def test_code_that_needs_a_missing_helper_is_refused(db, kind, name, body):
    db.create("(n int) RETURNS text", body, name="before")
    form = db.value("SELECT prosrc FROM pg_proc WHERE proname = 'before'")
    db.execute(f"ALTER {kind} plruby.{name} RENAME TO gone")
    reports = [
        db.error(definition("(n int) RETURNS text", body)),
        db.error(f"DO LANGUAGE plruby $$ n = fetch_value('SELECT 1::int'); puts({body}) $$"),
        db.error("SELECT plruby.recompile('before')"),
    ]
    db.execute("SET LOCAL check_function_bodies = off")
    reports.append(db.error(definition("(n int) RETURNS text", form)))
    assert {(report.message, report.hint) for report in reports} == {
        (
            f"this code needs plruby.{name}, which the extension lacks",
            f"Run {UPDATE} in this database.",
        )
    }


def test_the_authors_words_are_not_taken_for_helpers(fresh, db):
    body = """fetch_value("SELECT plruby.n FROM (SELECT '::plruby.a plruby.b(' n) plruby")"""
    body += " # plruby.c("
    db.create("() RETURNS text", body)
    assert db.value("SELECT f()") == "::plruby.a plruby.b("
    with fresh.scratch():
        fresh.execute("SET LOCAL check_function_bodies = off")
        fresh.create(
            "() RETURNS text", db.value("SELECT prosrc FROM pg_proc WHERE proname = 'f'"), "g"
        )
        assert not has_loaded_python(fresh)


def test_an_export_adds_nothing_beside_the_extension(new_database, db):
    other = new_database()
    other.execute(prelude(["int_div", "int8_list2"]))
    assert differences(other, db) == []
    other.execute("ALTER EXTENSION plruby DROP FUNCTION plruby.whole; DROP FUNCTION plruby.whole")
    report = other.error(prelude(["int_div", "whole"]))
    assert report.message == "this script needs plruby.whole, which the extension lacks"
    assert UPDATE in report.hint
    assert differences(other, db) == ["function plruby.whole(numeric)"]


def test_the_update_from_0_1_0_binds_only_what_is_certain(new_database):
    calls = {
        "RETURN one(1) + \"Two\"(1) + length('one(');": (
            "RETURN public.one(1) + public.\"Two\"(1) + length('one(');"
        ),
        r"RETURN length(E'\\'' one(') + ONE (1);": (
            r"RETURN length(E'\\'' one(') + public.ONE (1);"
        ),
        "RETURN (SELECT a FROM (SELECT public.one(1)) AS one(a));": None,
        "RETURN (SELECT a FROM (SELECT 1) one(a));": "one",
        "RETURN (WITH x AS (SELECT), one(a) AS (SELECT 1) TABLE one);": "one",
        "RETURN twice(1);": "twice",
        "RETURN abs(1);": "abs",
    }
    db = new_database(extension=False)
    FIRST.create_extension(db)
    db.execute("SET check_function_bodies = off; CREATE SCHEMA other")
    for name in ("one", '"Two"', "twice", "other.twice", "abs"):
        db.execute(f"CREATE FUNCTION {name}(int) RETURNS int RETURN 1")
    for number, code in enumerate(calls):
        db.create(
            "() RETURNS int IMMUTABLE", stored.store("one(1)", f"BEGIN {code} END"), f"f{number}"
        )
    db.create("() RETURNS int STABLE", stable := stored.store("1", "BEGIN RETURN one(1); END"))
    db.execute(UPDATE)

    now, warnings = dict(db.rows(CODE)), []
    assert now["f"] == stable
    for number, (code, outcome) in enumerate(calls.items()):
        bound = outcome and outcome.startswith("RETURN")
        assert now[f"f{number}"] == stored.store(
            "one(1)", f"BEGIN {outcome if bound else code} END"
        )
        if outcome and not bound:
            warnings.append(f"function public.f{number}() finds {outcome} through the search_path")
    assert [notice.message for notice in db.notices] == warnings
