-- The variable of Ruby's for outlives the loop. That of plpgsql's FOR hides any other.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(n int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  i int := 0;
BEGIN
  FOR i IN 1..n LOOP
    NULL;
  END LOOP;
  RETURN i;
END
$$;
SELECT wrong(4), wrong(0);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(n int) RETURNS int LANGUAGE plruby AS $$
  i = 0
  for i in 1..n
  end
  i
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(4), ruby(0);
ROLLBACK;
