-- A # inside a String starts no comment.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN 'seat ';
END
$$;
SELECT wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS text LANGUAGE plruby AS $$
  "seat # 12" # but this is one
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();
ROLLBACK;
