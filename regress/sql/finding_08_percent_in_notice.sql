-- Escaping a RAISE format must not touch the code inside the message.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(a int, b int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE '%% of 100%% (%)', a %% b, upper(''x'');
END
$$;

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(a int, b int) RETURNS void LANGUAGE plruby AS $$
  raise notice: "#{a % b} of 100% (#{upper('x')})"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(-7, 3);
ROLLBACK;
