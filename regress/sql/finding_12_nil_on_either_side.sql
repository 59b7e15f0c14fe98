-- A nil on either side of the text must not swallow the rest.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(low int, high int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN low::text || '..' || high::text;
END
$$;
SELECT wrong(1, 2), wrong(NULL, 2), wrong(1, NULL), wrong(NULL, NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(low int, high int) RETURNS text LANGUAGE plruby AS $$
  "#{low}..#{high}"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(1, 2), ruby(NULL, 2), ruby(1, NULL), ruby(NULL, NULL);
ROLLBACK;
