-- Nothing between single quotes is code.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(name text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN 'a ' || name::text || ' AND b';
END
$$;
SELECT wrong('Ada');

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(name text) RETURNS text LANGUAGE plruby AS $$
  'a #{name} && b'
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby('Ada');
ROLLBACK;
