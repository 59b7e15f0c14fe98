-- A % is a placeholder to RAISE even where nothing is interpolated.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE 'disk at 99%';
END
$$;

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS void LANGUAGE plruby AS $$
  raise notice: "disk at 99%"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();
ROLLBACK;
