-- until goes on while its test is nil.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(done boolean) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  tries int := 0;
BEGIN
  WHILE NOT done LOOP
    tries := tries + 1;
    done := tries = 3;
  END LOOP;
  RETURN tries;
END
$$;
SELECT wrong(NULL), wrong(true);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(done boolean) RETURNS int LANGUAGE plruby AS $$
  tries = 0
  until done
    tries += 1
    done = tries == 3
  end
  tries
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(NULL), ruby(true);

CREATE SEQUENCE ticks;
CREATE FUNCTION tick() RETURNS bigint LANGUAGE sql AS 'SELECT nextval(''ticks'')';
-- A bare name that is no local calls a function.
CREATE FUNCTION bare() RETURNS bigint LANGUAGE plruby AS $$
  tick
  tick
$$;
SELECT bare();
ROLLBACK;
