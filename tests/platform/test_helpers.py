"""What every run-time helper must be, to mean the same wherever it is called."""

from itertools import pairwise

import pytest
from pglast.parser import scan

from plx_py.deploy.helpers import load

HELPERS = """
SELECT p.oid::regprocedure::text, p.prosrc, p.proconfig, p.proparallel
FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
WHERE p.pronamespace = 'plruby'::regnamespace AND l.lanname IN ('sql', 'plpgsql')
  AND p.prosqlbody IS NULL AND p.proname <> 'check'
"""
SYNTAX = ("COL_NAME_KEYWORD", "RESERVED_KEYWORD")
"""SQL's own words, such as `bigint` and `COALESCE`, are not looked up on the search_path."""


@pytest.fixture
def helpers(db):
    return db.rows(HELPERS)


def words(body):
    tokens = [token for token in scan(body) if not token.name.endswith("_COMMENT")]
    return [(body[token.start : token.end + 1].lower(), token.kind) for token in tokens]


def unqualified(body, functions, types):
    """Built-in functions that are called, and types that are cast to or declared, by bare name."""
    tokens = [("", ""), *words(body), ("", "")]
    for (before, _), (word, kind), (after, _) in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if before == "." or kind in SYNTAX:
            continue
        declared = before.isidentifier() and before not in (
            "return",
            "then",
            "else",
            "into",
            "loop",
        )
        if word in functions and after == "(" and before != "as":
            yield f"{word}()"
        elif word in types and (before == "::" or (declared and after in (";", ":=", "["))):
            yield word


def test_helpers_take_no_name_from_the_search_path(db, helpers):
    """A temporary table named `text` would otherwise reach into a SECURITY DEFINER function."""
    built_in = "SELECT {0}name FROM pg_{1} WHERE {0}namespace = 'pg_catalog'::regnamespace"
    functions = set(db.column(built_in.format("pro", "proc")))
    types = set(db.column(built_in.format("typ", "type"))) - {"record", "name", "line", "path"}
    sample = "DECLARE x text; BEGIN RETURN lower(x::date) || pg_catalog.upper(x::bigint); END"
    assert list(unqualified(sample, functions, types)) == ["text", "lower()", "date"]
    found = {
        name: set(unqualified(body, functions, types))
        for name, body, own, _ in helpers
        if "search_path=" not in str(own)
    }
    assert {name: bare for name, bare in found.items() if bare} == {}


def test_helpers_do_nothing_that_a_parallel_worker_cannot(helpers):
    """An EXCEPTION block starts a subtransaction, and set_config changes a setting."""
    for name, body, _, parallel in helpers:
        pairs = set(pairwise(word for word, _ in words(body)))
        assert parallel == "u" or ("exception", "when") not in pairs, name
        assert parallel != "s" or "set_config" not in body, name


def test_helpers_pass_the_servers_validators(db):
    """CREATE EXTENSION checks no bodies."""
    db.execute("SET LOCAL check_function_bodies = on; SET LOCAL search_path = pg_catalog")
    db.execute(";".join(helper.sql for helper in load() if helper.kind != "type"))
    assert [notice.message for notice in db.notices if notice.severity != "NOTICE"] == []
