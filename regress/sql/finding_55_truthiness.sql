-- Only nil and false are falsy. IF takes 0 as false, and fails on 2.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(n int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  IF n THEN RETURN 'truthy'; END IF;
  RETURN 'falsy';
END
$$;
SELECT wrong(0), wrong(NULL);
SELECT wrong(2);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(n int) RETURNS text LANGUAGE plruby AS $$
  n ? "truthy" : "falsy"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(0), ruby(NULL);
SELECT ruby(2);

-- Any String is truthy.
CREATE FUNCTION of_text(s text) RETURNS text LANGUAGE plruby AS $$
  s ? "truthy" : "falsy"
$$;
SELECT of_text(''), of_text('f');
ROLLBACK;
