-- Values whose SQL type is known only at the first call: fields of an untyped row, and
-- polymorphic parameters. The server picks an overload when it plans, and then inlines it.
--
-- any_value maps each SQL type to the one that holds its Ruby class, and every other any_ helper
-- takes what it gives. So they need an overload for each class, and not for each type.

CREATE OR REPLACE FUNCTION plruby.any_value(smallint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1::bigint $$;
CREATE OR REPLACE FUNCTION plruby.any_value(integer) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1::bigint $$;
CREATE OR REPLACE FUNCTION plruby.any_value(bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_value(real) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1::pg_catalog.text::float $$;
CREATE OR REPLACE FUNCTION plruby.any_value(float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_value(numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_value(text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_value("char") RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1::pg_catalog.text $$;
CREATE OR REPLACE FUNCTION plruby.any_value(json) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT NULLIF($1::pg_catalog.jsonb, 'null') $$;
CREATE OR REPLACE FUNCTION plruby.any_value(jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT NULLIF($1, 'null') $$;
CREATE OR REPLACE FUNCTION plruby.any_value(anyelement) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;

-- For a value that goes back into SQL, where only an integer's width makes no difference.
CREATE OR REPLACE FUNCTION plruby.any_widened(smallint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1::bigint $$;
CREATE OR REPLACE FUNCTION plruby.any_widened(integer) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1::bigint $$;
CREATE OR REPLACE FUNCTION plruby.any_widened(anyelement) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;

-- An enum, a uuid and every other type without a Ruby class is an "Object".
CREATE OR REPLACE FUNCTION plruby.any_class(bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'Integer' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(float8) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'Float' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(numeric) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'BigDecimal' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'String' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(boolean) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'Boolean' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'JSON' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(date) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'Date' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(timestamptz) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'Time' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(interval) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'Duration' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(time) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'Object' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(anyarray) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'Array' $$;
CREATE OR REPLACE FUNCTION plruby.any_class(anynonarray) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 'Object' $$;

CREATE OR REPLACE FUNCTION plruby.any_class_name(value anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT COALESCE(NULLIF(plruby.any_class(value), 'Object'), pg_catalog.pg_typeof(value)::pg_catalog.text)
$$;

CREATE OR REPLACE FUNCTION plruby.any_undefined(value anyelement, method text, model anycompatible)
RETURNS anycompatible LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = plruby.errcode('NoMethodError'),
    MESSAGE = 'undefined method `' || method || ''' for ' || plruby.any_class_name(value),
    HINT = 'This value had no type at CREATE. Stating one, as in NEW #:: orders, allows more methods.';
END
$$;

CREATE OR REPLACE FUNCTION plruby.any_mismatch(a anyelement, operator text, b anycompatible)
RETURNS anyelement LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  IF plruby.any_class(a) IN ('Boolean', 'Object') THEN
    RETURN plruby.any_undefined(a, operator, a);
  END IF;
  RAISE EXCEPTION USING ERRCODE = plruby.errcode('TypeError'), MESSAGE = pg_catalog.concat_ws(
    ' ', 'cannot compute', plruby.any_class_name(a), operator, plruby.any_class_name(b));
END
$$;

CREATE OR REPLACE FUNCTION plruby.any_truthy(boolean) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS TRUE $$;
CREATE OR REPLACE FUNCTION plruby.any_truthy(jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT ($1 NOT IN ('false', 'null')) IS TRUE $$;
CREATE OR REPLACE FUNCTION plruby.any_truthy(json) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_truthy($1::pg_catalog.jsonb) $$;
CREATE OR REPLACE FUNCTION plruby.any_truthy(anyelement) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS DISTINCT FROM NULL $$;

-- Checked conversions. Each keeps nil, and raises rather than lose anything.
CREATE OR REPLACE FUNCTION plruby.any_wrong_type(value anyelement, model anycompatible)
RETURNS anycompatible LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  IF value IS NOT DISTINCT FROM NULL THEN
    RETURN NULL;
  END IF;
  RAISE EXCEPTION USING ERRCODE = plruby.errcode('TypeError'), MESSAGE = 'no implicit conversion of '
    || plruby.any_class_name(value) || ' into ' || plruby.any_class_name(model);
END
$$;

CREATE OR REPLACE FUNCTION plruby.any_int(bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_int(numeric) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN $1 = pg_catalog.trunc($1) THEN $1::bigint
    ELSE plruby.any_wrong_type($1, NULL::bigint) END
$$;
CREATE OR REPLACE FUNCTION plruby.any_int(jsonb) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof($1) = 'number' THEN plruby.any_int($1::numeric)
    ELSE plruby.any_wrong_type($1, NULL::bigint) END
$$;
CREATE OR REPLACE FUNCTION plruby.any_int(anyelement) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_wrong_type($1, NULL::bigint) $$;

CREATE OR REPLACE FUNCTION plruby.any_float(float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_float(jsonb) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof($1) = 'number' THEN $1::float
    ELSE plruby.any_wrong_type($1, NULL::float) END
$$;
CREATE OR REPLACE FUNCTION plruby.any_float(anyelement) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_wrong_type($1, NULL::float) $$;

CREATE OR REPLACE FUNCTION plruby.any_decimal(bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1::numeric $$;
CREATE OR REPLACE FUNCTION plruby.any_decimal(float8) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_to_dec($1) $$;
CREATE OR REPLACE FUNCTION plruby.any_decimal(numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_decimal(jsonb) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof($1) = 'number' THEN $1::numeric
    ELSE plruby.any_wrong_type($1, NULL::numeric) END
$$;
CREATE OR REPLACE FUNCTION plruby.any_decimal(anyelement) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_wrong_type($1, NULL::numeric) $$;

-- A numeric variable can hold a Float exactly, and print it as one. any_narrowed makes it a Float
-- again where it meets another.
CREATE OR REPLACE FUNCTION plruby.any_number(bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1::numeric $$;
CREATE OR REPLACE FUNCTION plruby.any_number(numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_number(float8) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_to_s($1)::numeric $$;
CREATE OR REPLACE FUNCTION plruby.any_number(anyelement) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_decimal($1) $$;
CREATE OR REPLACE FUNCTION plruby.any_narrowed(numeric, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1::float $$;
CREATE OR REPLACE FUNCTION plruby.any_narrowed(numeric, bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_narrowed(numeric, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_narrowed(numeric, anyelement) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;

CREATE OR REPLACE FUNCTION plruby.any_bool(boolean) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_bool(jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof($1) = 'boolean' THEN $1::boolean
    ELSE plruby.any_wrong_type($1, NULL::boolean) END
$$;
CREATE OR REPLACE FUNCTION plruby.any_bool(anyelement) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_wrong_type($1, NULL::boolean) $$;

CREATE OR REPLACE FUNCTION plruby.any_text(text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_text(jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof($1) = 'string' THEN $1 #>> '{}'
    ELSE plruby.any_wrong_type($1, NULL::pg_catalog.text) END
$$;
CREATE OR REPLACE FUNCTION plruby.any_text(anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.any_class($1) <> 'Object' OR $1 IS NOT DISTINCT FROM NULL
    THEN plruby.any_wrong_type($1, NULL::pg_catalog.text)
    WHEN pg_catalog.pg_typeof($1) = 'pg_catalog.bytea'::pg_catalog.regtype
    THEN plruby.bytes_as_text(pg_catalog.concat($1)::pg_catalog.bytea)
    ELSE plruby.printed($1) END
$$;

CREATE OR REPLACE FUNCTION plruby.any_json(jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_json(float8) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT plruby.json_of_float($1) $$;
CREATE OR REPLACE FUNCTION plruby.any_json(bigint) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT pg_catalog.to_jsonb($1) $$;
CREATE OR REPLACE FUNCTION plruby.any_json(numeric) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT pg_catalog.to_jsonb($1) $$;
CREATE OR REPLACE FUNCTION plruby.any_json(anyelement) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN plruby.any_class($1) IN ('Object', 'Array', 'Duration') THEN plruby.as_jsonb($1)
    ELSE pg_catalog.to_jsonb($1) END
$$;

-- To the type of `model`: from the same class, or from a String to an enum, a uuid and the like.
CREATE OR REPLACE FUNCTION plruby.any_as(value anycompatible, model anyelement) RETURNS anyelement
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 5 AS $$
BEGIN
  IF plruby.any_class(value) = 'String' AND plruby.any_class(model) = 'Object' THEN
    RETURN plruby.any_spelled(value, model);
  ELSIF plruby.any_class(value) = plruby.any_class(model) AND plruby.any_class(model) <> 'Array'
      OR (plruby.any_class(value), plruby.any_class(model)) = ('Date', 'Time')
  THEN
    RETURN value;
  ELSIF plruby.any_class(value) = 'Array' AND plruby.any_class(model) = 'Array' THEN
    -- Reading the text raises where a cast would round.
    RETURN plruby.parsed(NULLIF(plruby.printed(value), ''), model);
  END IF;
  RETURN plruby.any_wrong_type(value, model);
END
$$;

-- The list of IN (...).
CREATE OR REPLACE FUNCTION plruby.any_list(anyarray) RETURNS anyarray
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 $$;
CREATE OR REPLACE FUNCTION plruby.any_list(anynonarray) RETURNS anyarray
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT ARRAY[$1] $$;
