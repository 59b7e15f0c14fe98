-- A script with a bit of everything; 'quotes', $$dollars$$ and LANGUAGE plruby; in a comment.
\set ON_ERROR_STOP on
\set vat 20
CREATE EXTENSION IF NOT EXISTS plruby;

CREATE TABLE orders (id int PRIMARY KEY, customer text, amount numeric(10, 2), note text);

COPY orders (id, customer, amount) FROM stdin;
1	o'hara	10.50
2	o'hara	\N
3	DO $$ 1 $$ LANGUAGE plruby;	7.00
\.

/* outer /* inner; */ still a comment; */
CREATE FUNCTION summary(who text, label text DEFAULT 'Total') RETURNS text LANGUAGE plruby AS $$
  total = 0
  query("SELECT amount FROM orders WHERE customer = #{who}").each do |order|
    total += order.amount unless order.amount.nil?
  end
  "#{label}: #{total}"
$$;

CREATE FUNCTION factorial_of(n int) RETURNS bigint IMMUTABLE LANGUAGE plruby AS $$
  n < 2 ? 1 : n * factorial_of(n - 1)
$$;

CREATE FUNCTION halves(n int, OUT low bigint, OUT high bigint) LANGUAGE plruby AS $$
  return n / 2, n - n / 2
$$;

CREATE FUNCTION with_vat(n bigint, rate int DEFAULT :vat) RETURNS bigint LANGUAGE plruby AS $body$
  # Costs $$ and more.
  n + n * rate / 100
$body$;

CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plruby AS $$
  NEW.note = "für #{NEW.customer}"
  NEW
$$;
CREATE TRIGGER stamp BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION stamp();

CREATE PROCEDURE place(id int, who text) LANGUAGE plruby AS $$
  perform("INSERT INTO orders (id, customer) VALUES (#{id}, #{who})")
$$;

CREATE FUNCTION plain(n int) RETURNS int LANGUAGE sql
BEGIN ATOMIC
  SELECT CASE WHEN n > 0 THEN 1 END;
END;

DO LANGUAGE plruby $$
  call("place", 4, "zoë")
$$;

SELECT E'it\'s; fine' AS greeting \gset
\echo :greeting
SELECT summary('o''hara'), factorial_of(5), halves(-3), with_vat(50), plain(1);
SELECT note FROM orders WHERE id = 4;
