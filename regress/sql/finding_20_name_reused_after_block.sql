-- A block parameter ends with its block. A later variable of that name is a new one.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE items(id int, price int);
INSERT INTO items VALUES (1, 30), (2, 12);

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  item record;
BEGIN
  FOR item IN SELECT id FROM items LOOP
    PERFORM item.id;
  END LOOP;
  item := 5;
  RETURN item;
END
$$;
SELECT wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS int LANGUAGE plruby AS $$
  query("SELECT id FROM items ORDER BY id").each { |item| puts item.id }
  item = 5
  item
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();
ROLLBACK;
