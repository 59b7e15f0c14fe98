-- Ruby's || gives one of its operands. SQL's OR takes and gives only booleans.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(theme text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN theme OR 'light';
END
$$;
SELECT wrong(NULL), wrong(''), wrong('dark');

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(theme text) RETURNS text LANGUAGE plruby AS $$
  theme || "light"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(NULL), ruby(''), ruby('dark');

-- On booleans OR answers, but not as Ruby does; COALESCE stops at false.
SELECT NULL OR false AS sql_or, COALESCE(false, true);
-- Ruby gives false and true.
CREATE FUNCTION either(a boolean, b boolean) RETURNS boolean LANGUAGE plruby AS $$
  a || b
$$;
SELECT either(NULL, false), either(false, true);
ROLLBACK;
