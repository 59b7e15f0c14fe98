-- There is no wrong plpgsql to show. A compiler that files parameters by name would look up a name
-- that is missing, and crash its backend.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(int, OUT numeric) LANGUAGE plruby AS $$
  return args[0] + 1
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(41);
ROLLBACK;
