-- A pass that turns || into OR also catches the || that an earlier pass wrote.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(name text, vip boolean, staff boolean) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  IF vip OR staff THEN
    RETURN 'Welcome ' OR name::text;
  END IF;
  RETURN 'Hi ' OR name::text;
END
$$;
SELECT wrong('Ada', NULL, true), wrong('Bo', NULL, NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(name text, vip boolean, staff boolean) RETURNS text LANGUAGE plruby AS $$
  return "Welcome #{name}" if vip || staff
  "Hi #{name}"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby('Ada', NULL, true), ruby('Bo', NULL, NULL);
ROLLBACK;
