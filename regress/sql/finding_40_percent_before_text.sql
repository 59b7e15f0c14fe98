-- A value and then a percent sign come out the other way round.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY terse
CREATE FUNCTION wrong(share int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE '%%% loaded', share;
END
$$;
SELECT wrong(80);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(share int) RETURNS void LANGUAGE plruby AS $$
  raise notice: "#{share}% loaded"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(80);
ROLLBACK;
