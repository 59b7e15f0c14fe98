-- Values as text, spelled as under the default DateStyle, IntervalStyle, bytea_output and
-- array_nulls. A SET clause is slow, so it is reached only where a setting differs.

CREATE OR REPLACE FUNCTION plruby.style_is_usual() RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.starts_with(pg_catalog.current_setting('DateStyle') COLLATE "C", 'ISO')
    AND pg_catalog.current_setting('IntervalStyle') = 'postgres'
    AND pg_catalog.current_setting('bytea_output') = 'hex'
$$;

CREATE OR REPLACE FUNCTION plruby.style_text(value anyelement, as_json boolean) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 5
SET DateStyle = ISO SET IntervalStyle = postgres SET bytea_output = hex AS $$
BEGIN
  RETURN CASE WHEN as_json THEN pg_catalog.to_json(value)::pg_catalog.text
    ELSE pg_catalog.concat(value) END;
END
$$;

-- Empty for NULL.
CREATE OR REPLACE FUNCTION plruby.printed(value anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.style_is_usual() THEN pg_catalog.concat(value)
    ELSE plruby.style_text(value, false) END
$$;

CREATE OR REPLACE FUNCTION plruby.printed_json(value anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.style_is_usual() THEN pg_catalog.to_json(value)::pg_catalog.text
    ELSE plruby.style_text(value, true) END
$$;

CREATE OR REPLACE FUNCTION plruby.as_jsonb(value anyelement) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.style_is_usual() THEN pg_catalog.to_jsonb(value)
    ELSE plruby.style_text(value, true)::pg_catalog.jsonb END
$$;

-- What `printed` gave, in the type of `model`.
CREATE OR REPLACE FUNCTION plruby.parsed(spelling text, model anyelement) RETURNS anyelement
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 5 SET array_nulls = on AS $$
BEGIN
  model := spelling;
  RETURN model;
END
$$;
