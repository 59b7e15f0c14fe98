-- Raising and rescuing.
BEGIN;
\set ON_ERROR_ROLLBACK on
\set SHOW_CONTEXT never
\pset null (null)
CREATE TABLE seats(number int PRIMARY KEY CHECK (number > 0));

CREATE FUNCTION book(wanted int) RETURNS text LANGUAGE plruby AS $$
  number = wanted
  begin
    perform("INSERT INTO seats VALUES (#{number})")
  rescue PG::UniqueViolation
    number += 1
    retry
  rescue PG::IntegrityConstraintViolation => e
    return "#{e.sqlstate} #{e.constraint || e.column} on #{e.table}"
  else
    "seat #{number}"
  ensure
    puts "asked for #{wanted.inspect}"
  end
$$;
SELECT book(1), book(1), book(0), book(NULL);

-- An error undoes its block's changes to the database, but not those to locals.
DO LANGUAGE plruby $$
  removed = 0
  begin
    removed = perform("DELETE FROM seats")
    removed / 0
  rescue ZeroDivisionError => e
    puts "#{e.message}: #{removed} removed, #{fetch_value("SELECT count(*) FROM seats")} there"
  end
$$;

DO LANGUAGE plruby $$
  raise exception: "sold out", errcode: "TK001", detail: "All 2 seats are taken.", hint: "Wait."
$$;
\echo :LAST_ERROR_SQLSTATE

-- A run-time error names the Ruby line.
\set SHOW_CONTEXT errors
CREATE FUNCTION shout(word text) RETURNS text LANGUAGE plruby AS $$
  raise ArgumentError, "nothing to say" if word == ""

  word.upcase
$$;
SELECT shout('');
ROLLBACK;
