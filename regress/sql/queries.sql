-- Reading and changing rows.
BEGIN;
\set ON_ERROR_ROLLBACK on
\set SHOW_CONTEXT never
\pset null (null)
CREATE TABLE books(id int PRIMARY KEY, title varchar(30), copies int, price numeric(5,2));
INSERT INTO books VALUES (1, 'Emma', 2, 7.50), (2, 'Dune', 0, 9.99), (3, 'Ulysses', NULL, NULL);

CREATE FUNCTION stock_value() RETURNS numeric LANGUAGE plruby AS $$
  query("SELECT copies, price FROM books").sum { |book| (book.copies || 0) * (book.price || 0) }
$$;
SELECT stock_value();

CREATE FUNCTION lend(id int) RETURNS text LANGUAGE plruby AS $$
  book = fetch_one!("SELECT * FROM books WHERE id = #{id} FOR UPDATE")
  left = fetch_value(<<~SQL, id)
    UPDATE books SET copies = copies - 1 WHERE id = $1 AND copies > 0 RETURNING copies
  SQL
  found? ? "#{book.title}: #{left} left" : "#{book.title} is out"
$$;
SELECT lend(1), lend(2), lend(3);
SELECT lend(4);

-- Rows can be changed on their way out, and the table keeps its own.
CREATE FUNCTION on_sale(percent int) RETURNS SETOF books LANGUAGE plruby AS $$
  query("SELECT * FROM books WHERE price IS NOT NULL ORDER BY id").each do |book|
    book.price -= book.price * percent / 100
    emit book
  end
$$;
SELECT s.title, s.price AS sale, b.price FROM on_sale(25) s JOIN books b USING (id) ORDER BY id;

-- return_query converts to the result's types, where RETURN QUERY would raise.
CREATE FUNCTION shelves() RETURNS TABLE(initial text, books int) LANGUAGE plruby AS $$
  return_query("SELECT left(title, 1)::varchar, count(*) FROM books GROUP BY 1 ORDER BY 1")
  emit "all", row_count
$$;
SELECT * FROM shelves();

CREATE FUNCTION every_other() RETURNS text[] LANGUAGE plruby AS $$
  titles = []
  cursor = open_cursor("SELECT title FROM books ORDER BY id")
  while (book = fetch_from(cursor))
    titles << book.title
    move_cursor(cursor, 1)
  end
  close_cursor(cursor)
  titles
$$;
SELECT every_other();

-- Mistakes in SQL are found at CREATE.
DO LANGUAGE plruby $$ perform("SELECT titel FROM books") $$;
DO LANGUAGE plruby $$ perform("SELECT 1 FORM books b") $$;
DO LANGUAGE plruby $$ puts fetch_one("TABLE books").titel $$;
ROLLBACK;
