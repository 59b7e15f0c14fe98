-- plpgsql's BY must be positive.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS SETOF int LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 9..1 BY -3 LOOP
    RETURN NEXT i;
  END LOOP;
END
$$;
SELECT * FROM wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS SETOF int LANGUAGE plruby AS $$
  9.step(1, -3) { |i| emit i }
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT * FROM ruby();
ROLLBACK;
