-- plpgsql does not declare the variable of a loop over rows.
BEGIN;
\set ON_ERROR_ROLLBACK on
\pset null (null)
CREATE TABLE items(id int, price int);
INSERT INTO items VALUES (1, 30), (2, 12);

-- The wrong form.
\set VERBOSITY sqlstate
CREATE FUNCTION wrong() RETURNS int LANGUAGE plpgsql AS $$
DECLARE
  total int := 0;
BEGIN
  FOR item IN SELECT price FROM items LOOP
    total := total + item.price;
  END LOOP;
  RETURN total;
END
$$;

-- The Ruby form.
\set VERBOSITY terse
CREATE FUNCTION ruby() RETURNS int LANGUAGE plruby AS $$
  total = 0
  query("SELECT price FROM items").each { |item| total += item.price }
  total
$$;
SELECT plruby.explain('ruby'::regproc) AS code \gset
\echo :code
SELECT ruby();
ROLLBACK;
