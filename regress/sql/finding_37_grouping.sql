-- A method that becomes two comparisons is still one operand.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(n int, wanted boolean) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  RETURN n >= 1 AND n < 5 = wanted;
END
$$;

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(n int, wanted boolean) RETURNS boolean LANGUAGE plruby AS $$
  (1...5).include?(n) == wanted
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(2, true), ruby(0, false), ruby(NULL, false);
ROLLBACK;
