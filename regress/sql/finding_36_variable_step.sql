-- The sign of a step may be known only at the call.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(a int, b int, stride int) RETURNS SETOF int LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN a..b BY stride LOOP
    RETURN NEXT i;
  END LOOP;
END
$$;
SELECT ARRAY(SELECT wrong(1, 7, 3));
SELECT ARRAY(SELECT wrong(7, 1, -3));
SELECT ARRAY(SELECT wrong(1, 7, 0));

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(a int, b int, stride int) RETURNS SETOF int LANGUAGE plruby AS $$
  (a..b).step(stride).each { |i| emit i }
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ARRAY(SELECT ruby(1, 7, 3));
SELECT ARRAY(SELECT ruby(7, 1, -3));
SELECT ARRAY(SELECT ruby(1, 7, 0));
ROLLBACK;
