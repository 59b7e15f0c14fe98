-- FOR needs both ends, and a Range need not have them.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(n int) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 1.. LOOP
    IF i * i > n THEN RETURN i; END IF;
  END LOOP;
END
$$;

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(n int) RETURNS bigint LANGUAGE plruby AS $$
  for i in (1..)
    break if i * i > n
  end
  i
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(50);

-- plpgsql runs a loop from a Float.
DO $$ BEGIN FOR i IN 1.0..2.0 LOOP RAISE NOTICE '%', i; END LOOP; END $$;
-- Ruby cannot.
DO LANGUAGE plruby $$ for i in 1.0..2.0 do puts i end $$;
ROLLBACK;
