-- A block parameter hides an OUT column of its name, and must not overwrite it.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE items(id int, price int);
INSERT INTO items VALUES (1, 30), (2, 12);

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS TABLE(rank int, cost int) LANGUAGE plpgsql AS $$
DECLARE
  item record;
BEGIN
  rank := 99;
  rank := -1;
  FOR item IN SELECT price FROM items ORDER BY id LOOP
    rank := rank + 1;
    cost := item.price + rank;
    RETURN NEXT;
  END LOOP;
END
$$;
SELECT * FROM wrong();

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS TABLE(rank int, cost int) LANGUAGE plruby AS $$
  rank = 99
  query("SELECT price FROM items ORDER BY id").each_with_index do |item, rank|
    cost = item.price + rank
    emit
  end
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT * FROM ruby();
ROLLBACK;
