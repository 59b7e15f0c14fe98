-- Each piece around an interpolation needs quoting.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(n int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN 'that's ' || n::text || ' o'clock';
END
$$;

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(n int) RETURNS text LANGUAGE plruby AS $$
  "that's #{n} o'clock"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(9);
ROLLBACK;
