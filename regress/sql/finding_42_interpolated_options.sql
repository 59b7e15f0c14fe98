-- An option of RAISE is an expression, not a format.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(code text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'rejected' USING DETAIL = 'code %', code, HINT = 'try again';
END
$$;

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(code text) RETURNS void LANGUAGE plruby AS $$
  raise exception: "rejected", detail: "code #{code}", hint: "not #{code}, 100%"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code

\set VERBOSITY default
\set SHOW_CONTEXT never
SELECT ruby('A%');
SELECT ruby(NULL);
ROLLBACK;
