-- Two variables give no literal to guess from; their types tell.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(head text, tail text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN head + tail;
END
$$;
SELECT wrong('up', 'hill');

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(head text, tail text) RETURNS text LANGUAGE plruby AS $$
  head + tail
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby('up', 'hill');

-- A guess from a literal accepts what Ruby does not.
SELECT 5.5 || '%' AS guessed;
-- plruby refuses it.
CREATE FUNCTION mixed(rate numeric) RETURNS text LANGUAGE plruby AS $$
  rate + "%"
$$;
ROLLBACK;
