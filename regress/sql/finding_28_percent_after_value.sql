-- In a RAISE format %%% is a percent sign and then a value, never the reverse.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY terse
CREATE FUNCTION wrong(share int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE 'saved %%%', share;
END
$$;
SELECT wrong(15);
SELECT wrong(NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(share int) RETURNS void LANGUAGE plruby AS $$
  raise notice: "saved #{share}%"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(15);
SELECT ruby(NULL);
ROLLBACK;
