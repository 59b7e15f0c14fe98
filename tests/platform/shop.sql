-- A small application. Its functions sort before the tables and functions that they use.
CREATE TYPE status AS ENUM ('open', 'paid');
CREATE TABLE orders (id int PRIMARY KEY, customer text, amount numeric(10,2), status status);

CREATE FUNCTION with_tax(amount numeric) RETURNS numeric IMMUTABLE LANGUAGE plruby AS $$
  (amount * 1.2).round(2)
$$;
CREATE INDEX ON orders (with_tax(amount));

CREATE FUNCTION a_summary(label text) RETURNS text STABLE LANGUAGE plruby AS $$
  # Comments keep */ and /* and \ and é.
  total = 0
  query("SELECT amount FROM orders WHERE status = 'paid' ORDER BY id").each do |order|
    total += with_tax(order.amount) unless order.amount.nil?
  end
  "#{label || "Total"}:\t#{total} €\n"
$$;

CREATE FUNCTION a_halves(n int) RETURNS SETOF text LANGUAGE plruby AS $$
  n.times do |i|
    emit "#{-i / 2} #{i / 2.0} #{6 / i}"
  rescue ZeroDivisionError => e
    emit e.message
  end
$$;

CREATE FUNCTION a_tidy() RETURNS trigger LANGUAGE plruby AS $$
  NEW.customer = NEW.customer.strip.capitalize
  NEW
$$;
CREATE TRIGGER tidy BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION a_tidy();

CREATE PROCEDURE a_pay(id int) LANGUAGE plruby AS $$
  execute("UPDATE orders SET status = 'paid' WHERE id = #{id}")
  commit
$$;

-- An index is built, and so its function is called, under a restore's empty search_path.
INSERT INTO orders VALUES (1, ' ada ', 10, 'paid'), (2, 'bob', 2.5, 'open');
