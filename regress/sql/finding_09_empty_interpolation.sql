-- An empty #{} adds nothing. It has no expression to cast.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN 'left' || ()::text || 'right';
END
$$;

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS text LANGUAGE plruby AS $$
  "left#{}right"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();
ROLLBACK;
