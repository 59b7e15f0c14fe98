-- SQL folds case and cuts names at 63 bytes. Ruby does neither.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  rowcount int;
BEGIN
  rowCount := 10;
  rowcount := 1;
  RETURN rowCount + rowcount;
END
$$;
SELECT wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS int LANGUAGE plruby AS $$
  rowCount = 10
  rowcount = 1
  rowCount + rowcount
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();

-- These differ only past that length.
CREATE FUNCTION long_names(n int) RETURNS int LANGUAGE plruby AS $$
  nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn_a = n
  nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn_b = n * 10
  nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn_a +
    nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn_b
$$;
SELECT long_names(1);
ROLLBACK;
