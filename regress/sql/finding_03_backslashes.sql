-- Ruby's two backslashes are one character, so the text is decoded before it is quoted.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN 'D:\\logs\\today';
END
$$;
SELECT wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS text LANGUAGE plruby AS $$
  "D:\\logs\\today"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();

-- Single quotes have two escapes of their own.
CREATE FUNCTION single() RETURNS text LANGUAGE plruby AS $$
  'one \\ two \' three \n'
$$;
SELECT single();
ROLLBACK;
