-- A local may take another type at a new assignment.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE items(id int, price int);
INSERT INTO items VALUES (1, 30), (2, 12);

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  item int := 0;
BEGIN
  SELECT id, price INTO item FROM items WHERE id = 1;
  RETURN item.price;
END
$$;
SELECT wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS int LANGUAGE plruby AS $$
  item = 0
  item = fetch_one("SELECT id, price FROM items WHERE id = 1")
  item.price
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();

-- Unless its type was stated.
CREATE FUNCTION stated() RETURNS int LANGUAGE plruby AS $$
  item = 0 #:: integer
  item = fetch_one("SELECT id, price FROM items WHERE id = 1")
  item.price
$$;
ROLLBACK;
