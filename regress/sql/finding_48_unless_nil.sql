-- NOT NULL is NULL, where Ruby's !nil is true.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(paid boolean) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  IF NOT paid THEN RETURN 'remind'; END IF;
  RETURN 'thank';
END
$$;
SELECT wrong(true), wrong(false), wrong(NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(paid boolean) RETURNS text LANGUAGE plruby AS $$
  return "remind" unless paid
  "thank"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(true), ruby(false), ruby(NULL);
ROLLBACK;
