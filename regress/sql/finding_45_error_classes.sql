-- A Ruby class is not the name of a condition.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(id int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'job % failed', id USING ERRCODE = 'RuntimeError';
END
$$;
SELECT wrong(3);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(id int) RETURNS void LANGUAGE plruby AS $$
  raise RuntimeError, "job #{id} failed"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(3);

\echo :LAST_ERROR_SQLSTATE
-- A class that does not exist is refused.
CREATE FUNCTION unknown() RETURNS void LANGUAGE plruby AS $$
  raise JobError, "failed"
$$;
ROLLBACK;
