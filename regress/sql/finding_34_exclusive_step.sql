-- Three dots leave the end out, with a step as without.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(n int) RETURNS SETOF int LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 0..n BY 4 LOOP
    RETURN NEXT i;
  END LOOP;
END
$$;
SELECT * FROM wrong(8);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(n int) RETURNS SETOF int LANGUAGE plruby AS $$
  (0...n).step(4).each { |i| emit i }
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT * FROM ruby(8);
ROLLBACK;
