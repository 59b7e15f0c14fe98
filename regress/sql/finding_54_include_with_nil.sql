-- = ANY gives NULL where a NULL is about. include? gives true or false, and finds nil.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(banned int[], id int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  IF NOT (id = ANY (banned)) THEN RETURN 'admit'; END IF;
  RETURN 'refuse';
END
$$;
SELECT wrong('{1,NULL}', 2), wrong('{1}', NULL), wrong('{NULL}', NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(banned int[], id int) RETURNS text LANGUAGE plruby AS $$
  !banned.include?(id) ? "admit" : "refuse"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby('{1,NULL}', 2), ruby('{1}', NULL), ruby('{NULL}', NULL);
ROLLBACK;
