-- A plain SQL literal keeps \n as a backslash and a letter.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN 'a\nb\tc';
END
$$;
SELECT length(wrong()), to_json(wrong());

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS text LANGUAGE plruby AS $$
  "a\nb\tc"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT length(ruby()), to_json(ruby());
ROLLBACK;
