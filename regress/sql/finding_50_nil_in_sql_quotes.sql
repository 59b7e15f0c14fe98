-- Inside SQL quotes too, nil is no text rather than NULL.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(author text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT 'by ' || author::text);
END
$$;
SELECT wrong('O''Hara'), wrong(NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(author text) RETURNS text LANGUAGE plruby AS $$
  fetch_value("SELECT 'by #{author}'")
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby('O''Hara'), ruby(NULL);
ROLLBACK;
