-- Calling SQL functions and procedures, and controlling transactions.
\set SHOW_CONTEXT never
CREATE SCHEMA billing;
CREATE TABLE billing.batches(id int);

CREATE FUNCTION billing.tax(amount numeric, rate int DEFAULT 20) RETURNS numeric LANGUAGE plruby AS $$
  round(amount * rate / 100, 2)
$$;
CREATE FUNCTION billing.split(total int, OUT low int, OUT high int) LANGUAGE plruby AS $$
  return total / 2, total - total / 2
$$;
DO LANGUAGE plruby $$
  puts billing.tax(10), billing.tax(10, rate: 3 + 4)
  low, high = billing.split(7)
  puts "#{low} #{high} #{greatest(low, nil, high)} #{lpad("x", high, "-")}"
  puts generate_series(1, high).map { |n| n * n }.inspect
$$;
DO LANGUAGE plruby $$ billing.taks(1) $$;
DO LANGUAGE plruby $$ billing.tax(true) $$;

CREATE PROCEDURE billing.load(last int, INOUT kept int DEFAULT NULL) LANGUAGE plruby AS $$
  kept = 0
  1.upto(last) do |id|
    perform("INSERT INTO billing.batches VALUES (#{id})")
    next rollback if id.even?
    commit
    kept += 1
  end
$$;
DO LANGUAGE plruby $$ puts "kept #{call("billing.load", 5)}" $$;
SELECT id FROM billing.batches ORDER BY id;

DO LANGUAGE plruby $$
  begin
    commit
  rescue
    puts "never"
  end
$$;

SET client_min_messages = warning;
DROP SCHEMA billing CASCADE;
