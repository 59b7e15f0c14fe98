"""The catalog's answers, over a connection. The backend's differ only in their primitives."""

import pytest

from plx_py.catalog import ServerError, builtin
from plx_py.catalog.remote import connection_catalog


@pytest.fixture
def catalog(db):
    db.execute("""
        CREATE SCHEMA "My App";
        CREATE TYPE "My App".mood AS ENUM ('sad', 'happy');
        ALTER TYPE "My App".mood ADD VALUE 'fine' BEFORE 'happy';
        CREATE DOMAIN price AS numeric(10,2);
        CREATE TABLE items (id int, gone int, cost price, code varchar(5), moods "My App".mood[]);
        ALTER TABLE items DROP gone;
        CREATE TEMP TABLE scratch (n int);
        CREATE FUNCTION "My App".tax(n numeric, VARIADIC rest int[] DEFAULT '{}', OUT due text)
          STABLE LANGUAGE sql AS 'SELECT NULL';
        CREATE FUNCTION pg_temp.mine() RETURNS SETOF int LANGUAGE sql AS 'SELECT 1'
    """)
    return connection_catalog(db.connection)


def test_the_table_of_built_in_types_is_the_servers(db):
    for spelling, type in builtin.BY_SPELLING.items():
        found = db.rows("SELECT oid, typname FROM pg_type WHERE oid = %s::regtype", spelling)
        assert found == [(type.oid, type.builtin)]


@pytest.mark.parametrize(
    ("spelling", "sql", "kind", "declared"),
    [
        ("INT", "integer", "base", "integer"),
        ("numeric(10, 2)", "numeric", "base", "numeric(10,2)"),
        ("char", "pg_catalog.bpchar", "base", "character(1)"),
        ("interval day", "interval", "base", "interval day"),
        ("varchar(3) ARRAY", "character varying[]", "array", "character varying(3)[]"),
        ("point", "pg_catalog.point", "base", "pg_catalog.point"),
        ('"My App".mood', '"My App".mood', "enum", '"My App".mood'),
        ("price", "public.price", "domain", "public.price"),
        ("items.code%TYPE", "character varying", "base", "character varying(5)"),
        ("public.items.cost % type", "public.price", "domain", "public.price"),
        ("items%ROWTYPE", "public.items", "composite", "public.items"),
        ("items%ROWTYPE[]", "public.items[]", "array", "public.items[]"),
        ("scratch", "pg_temp.scratch", "composite", "pg_temp.scratch"),
    ],
)
def test_type_named(catalog, spelling, sql, kind, declared):
    found = catalog.type_named(spelling)
    assert (found.type.sql, found.type.kind, found.declared) == (sql, kind, declared)


@pytest.mark.parametrize(
    "spelling", ["nope", "23", "-", "", "int; SELECT 1", "x%TYPE", "items.no%TYPE", "no%ROWTYPE"]
)
def test_type_named_refuses(catalog, spelling):
    with pytest.raises(ServerError):
        catalog.type_named(spelling)
    assert catalog.type_named("items").type.kind == "composite"


def test_a_row_type_has_its_live_columns(catalog):
    fields = {field.name: field.type for field in catalog.type_named("items").type.fields}
    assert list(fields) == ["id", "cost", "code", "moods"]
    assert fields["cost"].inner.builtin == "numeric"
    assert fields["moods"].inner.labels == ("sad", "fine", "happy")


def test_describe_runs_nothing(catalog, db):
    found = catalog.describe(
        "INSERT INTO items (id, code) VALUES ($1, $2) RETURNING id + 1.5 AS n", ["bigint", None]
    )
    assert [(column.name, column.declared) for column in found.columns] == [("n", "numeric")]
    assert [type.sql for type in found.parameters] == ["bigint", "character varying"]
    assert catalog.describe("DROP TABLE items", []).columns is None
    assert db.value("SELECT count(*) FROM items") == 0


def test_describe_gives_the_place_of_an_error(catalog):
    with pytest.raises(ServerError) as raised:
        catalog.describe("SELECT 'é', cots FROM items", [])
    assert (raised.value.sqlstate, raised.value.position) == ("42703", 12)
    assert "items.cost" in raised.value.hint


def test_routines(catalog):
    (tax,) = catalog.routines("My App", "tax")
    assert [(p.name, p.type.sql, p.mode) for p in tax.parameters] == [
        ("n", "numeric", "in"),
        ("rest", "integer[]", "variadic"),
        ("due", "pg_catalog.text", "out"),
    ]
    assert (tax.defaults, tax.volatility, tax.returns.builtin) == (1, "stable", "text")
    assert catalog.routines(None, "tax") == ()
    assert catalog.routines("pg_temp", "mine")[0].returns_set
    assert {routine.kind for routine in catalog.routines(None, "sum")} == {"aggregate"}
    assert catalog.routine_names("My App") == ("tax",)
    assert "lower" in catalog.routine_names(None)
    assert (catalog.has_schema("My App"), catalog.has_schema("my app")) == (True, False)
