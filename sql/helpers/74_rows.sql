-- Rows and cursors.

-- A row of the type of `model` with these fields, and otherwise those of `model`.
CREATE OR REPLACE FUNCTION plruby.row_from_json(model anyelement, fields jsonb) RETURNS anyelement
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
  stray pg_catalog.jsonb;
BEGIN
  IF fields IS NULL THEN
    RETURN NULL;
  END IF;
  model := pg_catalog.jsonb_populate_record(model, plruby.json_as_hash(fields));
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
  model := pg_catalog.jsonb_populate_record(model, fields);
  IF pg_catalog.to_jsonb(model) <> fields THEN
    RAISE EXCEPTION USING ERRCODE = '42804',
      MESSAGE = 'rows with different columns are kept in one collection',
      HINT = 'Keep their to_h instead.';
  END IF;
  RETURN model;
END
$$;
