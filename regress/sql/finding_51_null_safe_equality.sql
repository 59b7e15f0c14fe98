-- Ruby's == and != give true or false for nil as for any value.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(a int, b int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  IF a = b THEN RETURN 'same'; END IF;
  IF a <> b THEN RETURN 'changed'; END IF;
  RETURN 'neither';
END
$$;
SELECT wrong(NULL, NULL), wrong(1, NULL), wrong(1, 1);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(a int, b int) RETURNS text LANGUAGE plruby AS $$
  return "same" if a == b
  return "changed" if a != b
  "neither"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(NULL, NULL), ruby(1, NULL), ruby(1, 1);

-- SQL reads a quoted constant as the other operand's type.
SELECT 1 IS NOT DISTINCT FROM '1' AS in_sql;
-- In Ruby an Integer is never a String.
CREATE FUNCTION across(n int) RETURNS boolean LANGUAGE plruby AS $$
  n == "1"
$$;
SELECT across(1);
ROLLBACK;
