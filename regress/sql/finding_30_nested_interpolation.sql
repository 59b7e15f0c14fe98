-- A String inside #{} is a String, and may interpolate in turn.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(name text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN '<' || upper("dear #{name}") || '>';
END
$$;
SELECT wrong('Ada'), wrong(NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(name text) RETURNS text LANGUAGE plruby AS $$
  "<#{upper("dear #{name}")}>"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby('Ada'), ruby(NULL);
ROLLBACK;
