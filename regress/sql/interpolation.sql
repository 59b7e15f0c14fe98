-- What #{} becomes in each place of a SQL literal.
BEGIN;
\set ON_ERROR_ROLLBACK on
\set SHOW_CONTEXT never
\pset null (null)
CREATE TABLE notes_2024(id int, "Written By" text, due date);
INSERT INTO notes_2024 VALUES (1, 'O''Hara', '2024-03-01'), (2, '100% $1', '2024-03-09');

CREATE FUNCTION search(term text, ids int[], days int) RETURNS SETOF int LANGUAGE plruby AS $$
  return_query(<<~SQL)
    SELECT id FROM notes_2024 -- it's all parameters
    WHERE "Written By" LIKE '%#{term}%' AND id NOT IN (#{ids})
      AND due < date '2024-03-01' + interval '#{days} days'
  SQL
$$;
SELECT plruby.explain('search'::regproc) AS code \gset
\echo :code
SELECT ARRAY(SELECT search('''', '{}', 30)), ARRAY(SELECT search('$1', '{}', 30)),
  ARRAY(SELECT search(NULL, '{2}', 30)), ARRAY(SELECT search(''' OR ''a'' LIKE ''', '{}', 30));

CREATE FUNCTION first_by(year int, field text, descending boolean) RETURNS text LANGUAGE plruby AS $$
  direction = descending ? "DESC" : "ASC"
  "#{fetch_value("SELECT #{ident(field)} FROM notes_#{year} ORDER BY #{field} #{raw(direction)}")}"
$$;
SELECT first_by(2024, 'id', true), first_by(2024, 'Written By', true);
\set VERBOSITY sqlstate
SELECT first_by(2024, 'id FROM notes_2024; --', true);
\set VERBOSITY default

-- A statement that takes no parameters gets quoted constants.
CREATE FUNCTION describe(name text, remark text) RETURNS void LANGUAGE plruby AS $$
  execute("COMMENT ON TABLE #{name} IS #{remark}")
$$;
SELECT describe('notes_2024', 'it''s \ fine');
SELECT obj_description('notes_2024'::regclass, 'pg_class');

-- Refusals.
DO LANGUAGE plruby $$ way = "DESC"
perform("TABLE notes_2024 ORDER BY id #{way}") $$;
DO LANGUAGE plruby $$ only = "WHERE id = 1"
perform("DELETE FROM notes_2024 #{only}") $$;

-- Warnings.
CREATE FUNCTION named(field text) RETURNS text LANGUAGE plruby AS $$
  fetch_value("SELECT #{field} FROM notes_2024")
$$;
CREATE FUNCTION glued(test text) RETURNS bigint LANGUAGE plruby AS $$
  perform("TABLE notes_2024 " + test)
$$;
ROLLBACK;
