-- Comparisons of what any_value gives. Mixed numbers meet in the wider overload, and a Date and a
-- Time in timestamptz.

CREATE OR REPLACE FUNCTION plruby.any_incomparable(a anyelement, b anycompatible) RETURNS integer
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  IF plruby.any_class(a) IN ('Boolean', 'Array') THEN
    RETURN plruby.any_undefined(a, '<', 0);
  END IF;
  RAISE EXCEPTION USING ERRCODE = plruby.errcode('ArgumentError'), MESSAGE = 'comparison of '
    || plruby.any_class_name(a) || ' with ' || plruby.any_class_name(b) || ' failed';
END
$$;

-- Negative, zero or positive; NULL for a NaN. The compiler has checked the operands for nil.
CREATE OR REPLACE FUNCTION plruby.any_cmp(bigint, bigint) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT pg_catalog.btint8cmp($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(float8, float8) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.btfloat8cmp(NULLIF($1, 'NaN'), NULLIF($2, 'NaN'))
$$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(numeric, numeric) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.numeric_cmp(NULLIF($1, 'NaN'), NULLIF($2, 'NaN'))
$$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(text, text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.bttextcmp($1 COLLATE "C", $2 COLLATE "C")
$$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(date, date) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT pg_catalog.date_cmp($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(timestamptz, timestamptz) RETURNS integer
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT pg_catalog.timestamptz_cmp($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(interval, interval) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.numeric_cmp(plruby.time_duration_seconds($1), plruby.time_duration_seconds($2))
$$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(float8, interval) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.any_cmp($1, plruby.time_duration_seconds($2)::float)
$$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(interval, float8) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.any_cmp(plruby.time_duration_seconds($1)::float, $2)
$$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(time, time) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT pg_catalog.time_cmp($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_cmp(anyelement, anycompatible) RETURNS integer
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 5 AS $$
BEGIN
  IF plruby.any_class($1) = 'Object' AND plruby.any_class($2) IN ('Object', 'String') THEN
    RETURN CASE WHEN $1 < plruby.any_as($2, $1) THEN -1 WHEN $1 = plruby.any_as($2, $1) THEN 0 ELSE 1 END;
  ELSIF plruby.any_class($1) = 'String' AND plruby.any_class($2) = 'Object' THEN
    RETURN -plruby.any_cmp($2, $1);
  ELSIF plruby.any_class($1) = 'JSON' AND plruby.any_class($2) = 'String' THEN
    RETURN plruby.any_cmp(plruby.any_text($1), $2);
  ELSIF plruby.any_class($1) = 'JSON' THEN
    RETURN plruby.any_cmp(plruby.any_decimal($1), $2);
  ELSIF plruby.any_class($2) = 'JSON' THEN
    RETURN -plruby.any_cmp($2, $1);
  END IF;
  RETURN plruby.any_incomparable($1, $2);
END
$$;

-- Ruby's ==, which takes nil and never gives it.
CREATE OR REPLACE FUNCTION plruby.any_eq(bigint, bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS NOT DISTINCT FROM $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_eq(float8, float8) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT $1 IS NOT DISTINCT FROM $2 AND $1 IS DISTINCT FROM 'NaN'
$$;
CREATE OR REPLACE FUNCTION plruby.any_eq(numeric, numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT $1 IS NOT DISTINCT FROM $2 AND $1 IS DISTINCT FROM 'NaN'
$$;
CREATE OR REPLACE FUNCTION plruby.any_eq(text, text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT $1 COLLATE "C" IS NOT DISTINCT FROM $2 COLLATE "C"
$$;
CREATE OR REPLACE FUNCTION plruby.any_eq(boolean, boolean) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS NOT DISTINCT FROM $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_eq(jsonb, jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS NOT DISTINCT FROM $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_eq(date, date) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS NOT DISTINCT FROM $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_eq(timestamptz, timestamptz) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT $1 IS NOT DISTINCT FROM $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_eq(interval, interval) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS NOT DISTINCT FROM $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_eq(float8, interval) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT $1 IS NOT DISTINCT FROM plruby.time_duration_seconds($2)::float
$$;
CREATE OR REPLACE FUNCTION plruby.any_eq(interval, float8) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.any_eq($2, $1)
$$;
CREATE OR REPLACE FUNCTION plruby.any_eq(time, time) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 IS NOT DISTINCT FROM $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_eq(anyelement, anycompatible) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN $1 IS NOT DISTINCT FROM NULL OR $2 IS NOT DISTINCT FROM NULL
      THEN $1 IS NOT DISTINCT FROM NULL AND $2 IS NOT DISTINCT FROM NULL
    WHEN plruby.any_class($1) IN ('Object', 'String') AND plruby.any_class($2) IN ('Object', 'String')
      THEN pg_catalog.concat($1) COLLATE "C" = pg_catalog.concat($2) COLLATE "C"
    ELSE pg_catalog.to_jsonb($1) = pg_catalog.to_jsonb($2)
      AND (plruby.any_class($1) = plruby.any_class($2) OR 'JSON' IN (plruby.any_class($1), plruby.any_class($2)))
  END
$$;
