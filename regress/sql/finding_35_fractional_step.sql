-- plpgsql rounds BY to an integer.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS SETOF float8 LANGUAGE plpgsql AS $$
BEGIN
  FOR x IN 0..6 BY 1.5 LOOP
    RETURN NEXT x;
  END LOOP;
END
$$;
SELECT * FROM wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS SETOF float8 LANGUAGE plruby AS $$
  (0..6).step(1.5).each { |x| emit x }
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT * FROM ruby();
ROLLBACK;
