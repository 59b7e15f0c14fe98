-- << shifts an Integer and appends to a String or an Array: the type decides.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(bits int, places int) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN bits || places;
END
$$;
SELECT wrong(1, 32), wrong(8, -1);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(bits int, places int) RETURNS bigint LANGUAGE plruby AS $$
  bits << places
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(1, 32), ruby(8, -1);

-- SQL's own shift wraps around.
SELECT 1 << 32 AS wrapped, 8 << -1 AS negative;
-- The other two meanings.
CREATE FUNCTION appended(word text) RETURNS text[] LANGUAGE plruby AS $$
  line = "<"
  line << word
  ["first"] << line
$$;
SELECT appended('b');
ROLLBACK;
