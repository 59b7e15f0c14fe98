-- A bare raise passes on the error that is being rescued, with its code.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE codes(id int PRIMARY KEY);
INSERT INTO codes VALUES (1);

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO codes VALUES (1);
  EXCEPTION WHEN OTHERS THEN
  RAISE EXCEPTION '';
END
$$;
SELECT wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS void LANGUAGE plruby AS $$
  begin
    perform("INSERT INTO codes VALUES (1)")
  rescue
    puts "passing it on"
    raise
  end
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();

\echo :LAST_ERROR_SQLSTATE
-- Outside rescue there is nothing to pass on, and it raises RuntimeError.
CREATE FUNCTION stray() RETURNS void LANGUAGE plruby AS $$
  raise
$$;
SELECT stray();
ROLLBACK;
