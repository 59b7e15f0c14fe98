-- The compiler's own variables must be declared, and must keep clear of the author's.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE codes(id int PRIMARY KEY);
INSERT INTO codes VALUES (1);

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO codes VALUES (1);
  EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS e_detail = PG_EXCEPTION_DETAIL;
  RETURN e_detail;
END
$$;

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS text LANGUAGE plruby AS $$
  e_detail = tmp = "mine"
  begin
    perform("INSERT INTO codes VALUES (1)")
    "no error"
  rescue => e
    "#{e_detail} #{tmp} #{e.detail}"
  end
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();
ROLLBACK;
