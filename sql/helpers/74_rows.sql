-- Rows and cursors.

-- The fields, with a Hash that is meant for an hstore in that type's spelling.
CREATE OR REPLACE FUNCTION plruby.row_fields(model anyelement, fields jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
  key pg_catalog.text;
BEGIN
  IF fields @? 'strict $.* ? (@.type() == "object")' THEN
    FOREACH key IN ARRAY plruby.json_keys(fields) LOOP
      IF pg_catalog.jsonb_typeof(fields -> key) = 'object' AND plruby.row_class(model, key) = 'Hash' THEN
        fields := fields || pg_catalog.jsonb_build_object(key, plruby.hstore_text(fields -> key));
      END IF;
    END LOOP;
  END IF;
  RETURN fields;
END
$$;

-- A row of the type of `model` with these fields, and otherwise those of `model`.
CREATE OR REPLACE FUNCTION plruby.row_from_json(model anyelement, fields jsonb) RETURNS anyelement
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
  stray pg_catalog.jsonb;
BEGIN
  IF fields IS NULL THEN
    RETURN NULL;
  END IF;
  model := pg_catalog.jsonb_populate_record(model, plruby.row_fields(model, plruby.json_as_hash(fields)));
  stray := fields - plruby.json_keys(pg_catalog.to_jsonb(model));
  IF stray <> '{}' THEN
    RAISE EXCEPTION USING ERRCODE = '42703',
      MESSAGE = 'the row has no column "' || (plruby.json_keys(stray))[1] || '"';
  END IF;
  RETURN model;
END
$$;

CREATE OR REPLACE FUNCTION plruby.row_put(model anyelement, name text, value jsonb) RETURNS anyelement
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT plruby.row_from_json(model, pg_catalog.jsonb_build_object(name, value))
$$;

-- Closing a cursor that is closed already does nothing.
CREATE OR REPLACE FUNCTION plruby.cursor_close(portal refcursor) RETURNS void
LANGUAGE plpgsql VOLATILE AS $$
BEGIN
  IF EXISTS (SELECT FROM pg_catalog.pg_cursors c WHERE c.name = $1::pg_catalog.text COLLATE "C") THEN
    CLOSE portal;
  END IF;
END
$$;

-- A row that was stored as JSON, in the type of `model`.
CREATE OR REPLACE FUNCTION plruby.row_like(model anyelement, fields jsonb) RETURNS anyelement
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
  model := pg_catalog.jsonb_populate_record(model, plruby.row_fields(model, fields));
  IF plruby.as_jsonb(model) <> fields THEN
    RAISE EXCEPTION USING ERRCODE = '42804',
      MESSAGE = 'rows with different columns are kept in one collection',
      HINT = 'Keep their to_h instead.';
  END IF;
  RETURN model;
END
$$;

-- As type_class, but an Array that JSON holds as it is counts as JSON.
CREATE OR REPLACE FUNCTION plruby.column_class(type oid) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 20 AS $$
DECLARE
  class CONSTANT pg_catalog.text := plruby.type_class(type);
BEGIN
  IF class = 'Array' AND (SELECT plruby.type_class(t.typelem) FROM pg_catalog.pg_type t WHERE t.oid = $1)
      IN ('Integer', 'String', 'Boolean', 'JSON', 'Row', 'Hash') THEN
    RETURN 'JSON';
  END IF;
  RETURN class;
END
$$;

-- The Ruby class of a row's column, or NULL. A record without a name tells its types only in its
-- binary form: a count, and then each column's type, length and content.
CREATE OR REPLACE FUNCTION plruby.row_class(whole anyelement, name text) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 30 AS $$
DECLARE
  sent pg_catalog.bytea;
  at integer := 5;
  key pg_catalog.text;
BEGIN
  IF pg_catalog.pg_typeof(whole) <> 'pg_catalog.record'::pg_catalog.regtype THEN
    RETURN (SELECT plruby.column_class(a.atttypid)
      FROM pg_catalog.pg_type t JOIN pg_catalog.pg_attribute a ON a.attrelid = t.typrelid
      WHERE t.oid = pg_catalog.pg_typeof($1) AND a.attname = $2::pg_catalog.name);
  END IF;
  sent := pg_catalog.record_send(whole);
  FOR key IN SELECT pg_catalog.json_object_keys(pg_catalog.to_json($1)) LOOP
    IF key = name COLLATE "C" THEN
      RETURN plruby.column_class(plruby.bytes_number(pg_catalog.substr(sent, at, 4), true, false)::pg_catalog.oid);
    END IF;
    at := at + 8 + GREATEST(plruby.bytes_number(pg_catalog.substr(sent, at + 4, 4), true, true), 0);
  END LOOP;
  RETURN NULL;
END
$$;

-- An Integer of up to eight bytes.
CREATE OR REPLACE FUNCTION plruby.bytes_number(bytes bytea, big_endian boolean, signed boolean)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 5 AS $$
DECLARE
  size CONSTANT integer := pg_catalog.length(bytes);
  total bigint;
  byte integer;
BEGIN
  FOR i IN 0 .. size - 1 LOOP
    byte := pg_catalog.get_byte(bytes, CASE WHEN big_endian THEN i ELSE size - 1 - i END);
    total := COALESCE(total * 256 + byte, CASE WHEN signed AND byte > 127 THEN byte - 256 ELSE byte END);
  END LOOP;
  RETURN total;
END
$$;
