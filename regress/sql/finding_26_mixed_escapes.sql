-- Every escape of a double-quoted String is decoded.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN 'a\tb\\c\x41\101\s';
END
$$;
SELECT to_json(wrong());

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS text LANGUAGE plruby AS $$
  "a\tb\\c\x41\101\s"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT to_json(ruby());

-- SQL text cannot hold a NUL.
CREATE FUNCTION with_nul() RETURNS text LANGUAGE plruby AS $$
  "a\0b"
$$;
ROLLBACK;
