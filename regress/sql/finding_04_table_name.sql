-- A variable's name in a FROM clause is read as a table's name. Here such a table even exists.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE source AS SELECT 1 AS id;
CREATE TABLE "Guest List" AS SELECT generate_series(1, 3) AS id;

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(source text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT count(*) FROM source);
END
$$;
SELECT wrong('Guest List');

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(source text) RETURNS bigint LANGUAGE plruby AS $$
  fetch_value("SELECT count(*) FROM #{source}")
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby('Guest List');

-- The value is one name, whatever it holds.
SELECT ruby('source WHERE false');
ROLLBACK;
