-- Row, statement and event triggers.
BEGIN;
\set ON_ERROR_ROLLBACK on
\set SHOW_CONTEXT never
\pset null (null)
CREATE TABLE parts(name text, quantity int, unit numeric(5,2), total numeric(7,2));
CREATE TABLE fluids(total float8, unit real, quantity float8, name varchar(9));

-- Without a type, one function serves tables of different shapes.
CREATE FUNCTION price() RETURNS trigger LANGUAGE plruby AS $$
  return nil if NEW.quantity == 0
  raise ArgumentError, "#{NEW.name}: #{NEW.quantity} is negative" if NEW.quantity < 0
  NEW.name = NEW.name.strip.capitalize
  NEW.total = NEW.quantity / 2 * NEW.unit
  NEW
$$;
CREATE TRIGGER price BEFORE INSERT ON parts FOR EACH ROW EXECUTE FUNCTION price();
CREATE TRIGGER price BEFORE INSERT ON fluids FOR EACH ROW EXECUTE FUNCTION price();
INSERT INTO parts VALUES (' bolt', 7, 0.25), ('nut', 0, 1) RETURNING *;
INSERT INTO fluids VALUES (NULL, 0.25, 7, 'OIL ') RETURNING *;
INSERT INTO fluids VALUES (NULL, 1, -1, 'tar');
INSERT INTO parts VALUES ('pin', NULL, 1);

CREATE FUNCTION report() RETURNS trigger LANGUAGE plruby AS $$
  before, after = OLD&.to_h || {}, NEW&.to_h || {}
  changed = (before.keys | after.keys).reject { |name| before[name] == after[name] }
  puts "#{TG_LEVEL} #{TG_OP} on #{TG_TABLE_NAME} #{TG_ARGV}: #{changed.sort}"
$$;
CREATE TRIGGER each_row AFTER UPDATE OR DELETE ON parts FOR EACH ROW EXECUTE FUNCTION report();
CREATE TRIGGER once AFTER UPDATE ON parts EXECUTE FUNCTION report('a', 'b');
UPDATE parts SET unit = NULL;
DELETE FROM parts;

-- With a type, the columns are checked at CREATE.
CREATE FUNCTION typo() RETURNS trigger LANGUAGE plruby AS $$
  NEW #:: parts
  NEW.quantty = 1
  NEW
$$;
CREATE FUNCTION no_result() RETURNS trigger LANGUAGE plruby AS $$
  NEW.quantity = 1
$$;

CREATE FUNCTION keep_tables() RETURNS event_trigger LANGUAGE plruby AS $$
  dropped = pg_event_trigger_dropped_objects.select(&:original).map(&:object_identity)
  raise "#{TG_TAG} of #{dropped.join(", ")} is not allowed"
$$;
CREATE EVENT TRIGGER keep_tables ON sql_drop EXECUTE FUNCTION keep_tables();
DROP TABLE fluids;
ROLLBACK;
