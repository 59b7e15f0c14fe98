-- + joins Strings, which SQL's + does not do.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(given text, family text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN given + family;
END
$$;
SELECT wrong('1', '2');
SELECT wrong('Ada', NULL);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(given text, family text) RETURNS text LANGUAGE plruby AS $$
  given + family
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby('1', '2');
SELECT ruby('Ada', NULL);

-- Guessing from a literal makes 5 + "0" into 50, and leaving it alone makes it 5.
SELECT 5 || '0' AS guessed, 5 + '0' AS left_alone;
-- Ruby has no answer, so neither has plruby.
CREATE FUNCTION mixed(n int) RETURNS int LANGUAGE plruby AS $$
  n + "0"
$$;
ROLLBACK;
