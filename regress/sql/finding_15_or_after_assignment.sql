-- The word or binds more loosely than =, so the assignment comes first.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(a boolean, b boolean) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  kept boolean;
BEGIN
  kept := a OR b;
  RETURN kept;
END
$$;
SELECT wrong(false, true);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(a boolean, b boolean) RETURNS boolean LANGUAGE plruby AS $$
  kept = a or b
  kept
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(false, true);

-- Its right side may be a statement.
CREATE FUNCTION guarded(ok boolean) RETURNS text LANGUAGE plruby AS $$
  passed = ok or return "stopped"
  "passed: #{passed}"
$$;
SELECT guarded(true), guarded(NULL);
ROLLBACK;
