-- = NULL is never true.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(n int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  IF n = NULL THEN RETURN 'nil'; END IF;
  IF n <> NULL THEN RETURN 'set'; END IF;
  RETURN 'neither';
END
$$;
SELECT wrong(NULL), wrong(0);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(n int) RETURNS text LANGUAGE plruby AS $$
  return "nil" if n == nil
  return "set" if n != nil
  "neither"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(NULL), ruby(0);
ROLLBACK;
