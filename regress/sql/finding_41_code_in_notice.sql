-- Ruby's % inside a message is the operator, and it floors.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(a int, b int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE 'rest %', a %% b;
END
$$;
SELECT wrong(-7, 3);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(a int, b int) RETURNS void LANGUAGE plruby AS $$
  raise notice: "rest #{a % b} #{upper('ok')}"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(-7, 3);
ROLLBACK;
