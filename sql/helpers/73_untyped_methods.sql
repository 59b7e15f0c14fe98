-- What every Ruby value can do, for what any_value gives.

CREATE OR REPLACE FUNCTION plruby.any_inspect(anyelement) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10 AS $$
DECLARE
  pieces pg_catalog.text[];
BEGIN
  IF $1 IS NOT DISTINCT FROM NULL THEN
    RETURN 'nil';
  END IF;
  CASE plruby.any_class($1)
    WHEN 'String' THEN RETURN plruby.str_inspect($1);
    WHEN 'Float' THEN RETURN plruby.flo_to_s($1);
    WHEN 'Boolean' THEN RETURN $1::pg_catalog.text;
    WHEN 'JSON' THEN RETURN plruby.json_print($1, true);
    WHEN 'Array' THEN
      pieces := ARRAY(SELECT plruby.any_inspect(plruby.any_value(item)) FROM pg_catalog.unnest($1) item);
      RETURN '[' || pg_catalog.array_to_string(pieces, ', ') || ']';
    ELSE
      IF EXISTS (SELECT FROM pg_catalog.pg_type WHERE oid = pg_catalog.pg_typeof($1) AND typtype = 'e') THEN
        RETURN plruby.str_inspect($1::pg_catalog.text);
      END IF;
      RETURN plruby.printed($1);
  END CASE;
END
$$;

CREATE OR REPLACE FUNCTION plruby.any_to_s(text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT COALESCE($1, '') $$;
CREATE OR REPLACE FUNCTION plruby.any_to_s(bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT COALESCE($1::pg_catalog.text, '') $$;
CREATE OR REPLACE FUNCTION plruby.any_to_s(numeric) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT COALESCE($1::pg_catalog.text, '') $$;
CREATE OR REPLACE FUNCTION plruby.any_to_s(boolean) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT COALESCE($1::pg_catalog.text, '') $$;
CREATE OR REPLACE FUNCTION plruby.any_to_s(float8) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT COALESCE(plruby.flo_to_s($1), '') $$;
CREATE OR REPLACE FUNCTION plruby.any_to_s(jsonb) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT COALESCE(plruby.json_to_s($1), '') $$;
CREATE OR REPLACE FUNCTION plruby.any_to_s(anyarray) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN $1 IS NULL THEN '' ELSE plruby.any_inspect($1) END
$$;
CREATE OR REPLACE FUNCTION plruby.any_to_s(anynonarray) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT plruby.printed($1) $$;

CREATE OR REPLACE FUNCTION plruby.any_blank(text) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT $1 IS NULL OR plruby.str_blank($1) $$;
CREATE OR REPLACE FUNCTION plruby.any_blank(boolean) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS NOT TRUE $$;
CREATE OR REPLACE FUNCTION plruby.any_blank(jsonb) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT $1 IS NULL OR plruby.json_blank($1) $$;
CREATE OR REPLACE FUNCTION plruby.any_blank(anyarray) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT (pg_catalog.cardinality($1) > 0) IS NOT TRUE $$;
CREATE OR REPLACE FUNCTION plruby.any_blank(anynonarray) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS NOT DISTINCT FROM NULL $$;

-- An Array or a Hash as JSON, unless that would change the class of its items.
CREATE OR REPLACE FUNCTION plruby.any_collection(jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_collection(anyarray) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN plruby.any_family(plruby.any_value($1[1])) IN ('Integer', 'String', 'Boolean', 'JSON', 'Hash', 'Row')
      OR $1 IS NULL
    THEN plruby.as_jsonb($1)
    ELSE plruby.fail(pg_catalog.to_jsonb($1), 'NotImplementedError',
      'this array needs a type at CREATE; state it as in NEW #:: orders')
  END
$$;
CREATE OR REPLACE FUNCTION plruby.any_collection(anynonarray) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE plruby.any_family($1) WHEN 'Hash' THEN pg_catalog.to_jsonb($1)
    WHEN 'Range' THEN plruby.any_needs_type($1) WHEN 'Multirange' THEN plruby.any_needs_type($1)
    WHEN 'IPAddr' THEN plruby.any_needs_type($1) WHEN 'Bytes' THEN plruby.any_needs_type($1)
    ELSE plruby.any_wrong_type($1, NULL::pg_catalog.jsonb) END
$$;

-- As any_json, for JSON that Ruby will go on computing with.
CREATE OR REPLACE FUNCTION plruby.any_exact_json(anyarray) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT plruby.any_collection($1) $$;
CREATE OR REPLACE FUNCTION plruby.any_exact_json(anynonarray) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN plruby.any_class($1) NOT IN ('BigDecimal', 'Date', 'Time', 'Duration') OR $1 IS NULL
    THEN plruby.any_json($1)
    ELSE plruby.fail(plruby.any_json($1), 'NotImplementedError', 'a ' || plruby.any_class($1)
      || ' of unknown type cannot be kept in a collection; convert it, as with .to_d, .to_date or .to_time')
  END
$$;

-- The items of a JSON array, or the one value that is no array, as text.
CREATE OR REPLACE FUNCTION plruby.any_texts(value jsonb) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
BEGIN
  IF pg_catalog.jsonb_typeof(value) = 'array' THEN
    RETURN ARRAY(SELECT pg_catalog.jsonb_array_elements_text($1));
  END IF;
  RETURN ARRAY[value #>> '{}'];
END
$$;

-- JSON as the type of `model`.
CREATE OR REPLACE FUNCTION plruby.any_from_json(value jsonb, model jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT value $$;
CREATE OR REPLACE FUNCTION plruby.any_from_json(value jsonb, model json) RETURNS json
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT value::pg_catalog.json $$;
CREATE OR REPLACE FUNCTION plruby.any_from_json(value jsonb, model anyelement) RETURNS anyelement
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10 AS $$
BEGIN
  IF plruby.any_class(model) = 'Array' AND pg_catalog.jsonb_typeof(value) = 'array' THEN
    RETURN plruby.parsed(plruby.any_texts(value)::pg_catalog.text, model);
  ELSIF pg_catalog.jsonb_typeof(value) = 'object' AND plruby.any_family(model) = 'Hash' THEN
    RETURN plruby.hstore_text(value);
  ELSIF plruby.any_class(model) = 'Array' OR pg_catalog.jsonb_typeof(value) IN ('array', 'object') THEN
    RETURN plruby.any_wrong_type(value, model);
  ELSIF pg_catalog.jsonb_typeof(value) = 'number' AND plruby.any_class(plruby.any_value(model)) = 'Integer' THEN
    RETURN value::numeric;
  END IF;
  RETURN value #>> '{}';
END
$$;

-- The value itself, unless it would be rounded to become an integer like `model`.
CREATE OR REPLACE FUNCTION plruby.any_unrounded(value anyelement, model anycompatible) RETURNS anyelement
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN plruby.any_class(plruby.any_value(model)) <> 'Integer' THEN value
    WHEN plruby.any_int(plruby.any_value(value)) IS NOT NULL THEN value
  END
$$;

-- Of one result for each class, that for the class of the first argument.
CREATE OR REPLACE FUNCTION plruby.any_pick(
  text, text, bigint, float8, numeric, date, timestamptz, interval
) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_pick(
  bigint, text, bigint, float8, numeric, date, timestamptz, interval
) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $3 $$;
CREATE OR REPLACE FUNCTION plruby.any_pick(
  float8, text, bigint, float8, numeric, date, timestamptz, interval
) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $4 $$;
CREATE OR REPLACE FUNCTION plruby.any_pick(
  numeric, text, bigint, float8, numeric, date, timestamptz, interval
) RETURNS numeric LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $5 $$;
CREATE OR REPLACE FUNCTION plruby.any_pick(
  date, text, bigint, float8, numeric, date, timestamptz, interval
) RETURNS date LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $6 $$;
CREATE OR REPLACE FUNCTION plruby.any_pick(
  timestamptz, text, bigint, float8, numeric, date, timestamptz, interval
) RETURNS timestamptz LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $7 $$;
CREATE OR REPLACE FUNCTION plruby.any_pick(
  interval, text, bigint, float8, numeric, date, timestamptz, interval
) RETURNS interval LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $8 $$;
CREATE OR REPLACE FUNCTION plruby.any_pick(
  anyelement, text, bigint, float8, numeric, date, timestamptz, interval
) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $2 $$;

-- Text that is the same for two values exactly if they are the same key of a Hash.
CREATE OR REPLACE FUNCTION plruby.any_key(bigint) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT $1::pg_catalog.text $$;
CREATE OR REPLACE FUNCTION plruby.any_key(float8) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT plruby.flo_to_s($1 + 0) $$;
CREATE OR REPLACE FUNCTION plruby.any_key(numeric) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT 'd' || pg_catalog.trim_scale($1)::pg_catalog.text $$;
CREATE OR REPLACE FUNCTION plruby.any_key(date) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT '@' || pg_catalog.to_jsonb($1)::pg_catalog.text $$;
CREATE OR REPLACE FUNCTION plruby.any_key(timestamptz) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT 't' || pg_catalog.encode(pg_catalog.timestamptz_send($1), 'hex') $$;
CREATE OR REPLACE FUNCTION plruby.any_key(interval) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT 'i' || pg_catalog.date_part('epoch', $1)::numeric::pg_catalog.text $$;
CREATE OR REPLACE FUNCTION plruby.any_key(time) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT plruby.json_canonical(plruby.any_exact_json($1)) $$;
CREATE OR REPLACE FUNCTION plruby.any_key(anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
AS $$ SELECT plruby.json_canonical(plruby.any_exact_json($1)) $$;
