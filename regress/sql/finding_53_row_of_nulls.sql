-- IS NULL is true of a row whose fields are all NULL, though the row is there.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE items(id int, price int);
INSERT INTO items VALUES (1, 30), (2, 12);
INSERT INTO items VALUES (3, NULL);

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(wanted int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  item record;
BEGIN
  SELECT price INTO item FROM items WHERE id = wanted;
  RETURN CASE WHEN item IS NULL THEN 'missing' ELSE 'there' END;
END
$$;
SELECT wrong(1), wrong(3), wrong(9);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(wanted int) RETURNS text LANGUAGE plruby AS $$
  item = fetch_one("SELECT price FROM items WHERE id = #{wanted}")
  perform("SELECT 1 WHERE #{wanted} = 9")
  item.nil? ? "missing" : "there"
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(1), ruby(3), ruby(9);
ROLLBACK;
