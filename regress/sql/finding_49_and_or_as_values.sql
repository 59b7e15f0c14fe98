-- && guards a row, and || gives a default.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE items(id int, price int);
INSERT INTO items VALUES (1, 30), (2, 12);

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong(wanted int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  item record;
BEGIN
  SELECT price INTO item FROM items WHERE id = wanted;
  RETURN item AND item.price OR 0;
END
$$;
SELECT wrong(1), wrong(9);

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby(wanted int) RETURNS int LANGUAGE plruby AS $$
  item = fetch_one("SELECT price FROM items WHERE id = #{wanted}")
  item && item.price || 0
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby(1), ruby(9);
ROLLBACK;
