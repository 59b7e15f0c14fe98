-- There is no wrong plpgsql to show. A compiler with one scope for the whole body would refuse the
-- second loop for declaring its variable again.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE items(id int, price int);
INSERT INTO items VALUES (1, 30), (2, 12);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS text LANGUAGE plruby AS $$
  seen = ""
  query("SELECT id FROM items ORDER BY id").each { |row| seen << "#{row.id} " }
  query("SELECT 'end' AS word").each { |row| seen << row.word }
  seen
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();
ROLLBACK;
