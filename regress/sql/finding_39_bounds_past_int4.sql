-- An integer FOR counts in 32 bits.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(a bigint, b bigint) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN a..b LOOP
    RETURN NEXT i;
  END LOOP;
END
$$;
SELECT * FROM wrong(2147483647, 2147483648);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(a bigint, b bigint) RETURNS SETOF bigint LANGUAGE plruby AS $$
  for i in a..b
    emit i
  end
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT * FROM ruby(2147483647, 2147483648);
ROLLBACK;
