-- plpgsql accepts two messages, and objects only when the statement runs.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'one' USING MESSAGE = 'two';
END
$$;
SELECT wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS void LANGUAGE plruby AS $$
  raise exception: "one", message: "two"
$$;

-- Either will do alone.
CREATE FUNCTION once() RETURNS void LANGUAGE plruby AS $$
  raise message: "two"
$$;
SELECT once();
ROLLBACK;
