-- A nil Integer prints as nothing too.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(n int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN 'stock: ' || n::text;
END
$$;
SELECT wrong(0), wrong(NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(n int) RETURNS text LANGUAGE plruby AS $$
  "stock: #{n}"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(0), ruby(NULL);
ROLLBACK;
