-- One NULL operand makes a whole SQL concatenation NULL. Ruby prints nil as nothing.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(name text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN 'Dear ' || name::text || ',';
END
$$;
SELECT wrong('Ada'), wrong(NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(name text) RETURNS text LANGUAGE plruby AS $$
  "Dear #{name},"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby('Ada'), ruby(NULL);

-- A cast would print 1.0 as 1, and concat would print true as t.
CREATE FUNCTION shown(ratio float8, ok boolean) RETURNS text LANGUAGE plruby AS $$
  "#{ratio} #{ok}"
$$;
SELECT shown(1, true);
ROLLBACK;
