-- Ruby's operators on what any_value gives. The compiler has checked the operands for nil, so
-- most of these name each argument once, which lets the planner inline them at any depth.

CREATE OR REPLACE FUNCTION plruby.any_add(bigint, bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(bigint, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(bigint, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(float8, bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(float8, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(float8, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_to_dec($1) + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(numeric, bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(numeric, float8) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + plruby.flo_to_dec($2) $$;
CREATE OR REPLACE FUNCTION plruby.any_add(numeric, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(text, text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 || $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(anycompatiblearray, anycompatiblearray) RETURNS anycompatiblearray
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 || $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(date, bigint) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + $2::integer $$;
CREATE OR REPLACE FUNCTION plruby.any_add(date, float8) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_mismatch($1, '+', $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_add(date, interval) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN $2 = pg_catalog.date_trunc('day', $2) THEN ($1 + $2)::pg_catalog.date
    ELSE plruby.any_mismatch($1, '+', $2) END
$$;
CREATE OR REPLACE FUNCTION plruby.any_add(timestamptz, float8) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT $1 + $2 * interval '1 second' $$;
CREATE OR REPLACE FUNCTION plruby.any_add(timestamptz, interval) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT $1 + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(timestamp, interval) RETURNS timestamp
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT ($1::timestamp with time zone + $2)::timestamp $$;
CREATE OR REPLACE FUNCTION plruby.any_add(interval, interval) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 + $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_add(anyarray, anycompatiblenonarray) RETURNS anyarray
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_mismatch($1, '+', $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_add(anynonarray, anycompatible) RETURNS anynonarray
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_mismatch($1, '+', $2) $$;

CREATE OR REPLACE FUNCTION plruby.any_sub(bigint, bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(bigint, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(bigint, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(float8, bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(float8, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(float8, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_to_dec($1) - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(numeric, bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(numeric, float8) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - plruby.flo_to_dec($2) $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(numeric, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(date, bigint) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2::integer $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(date, float8) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_mismatch($1, '-', $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(date, interval) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN $2 = pg_catalog.date_trunc('day', $2) THEN ($1 - $2)::pg_catalog.date
    ELSE plruby.any_mismatch($1, '-', $2) END
$$;
CREATE OR REPLACE FUNCTION plruby.any_sub(timestamptz, float8) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT $1 - $2 * interval '1 second' $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(timestamptz, interval) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(timestamp, interval) RETURNS timestamp
LANGUAGE sql STABLE PARALLEL SAFE AS $$ SELECT ($1::timestamp with time zone - $2)::timestamp $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(interval, interval) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(time, time) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 - $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(date, date) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT ($1 - $2)::numeric $$;
CREATE OR REPLACE FUNCTION plruby.any_sub(timestamptz, timestamptz) RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT (EXTRACT(epoch FROM $1) - EXTRACT(epoch FROM $2))::float
$$;
CREATE OR REPLACE FUNCTION plruby.any_sub(anyelement, anycompatible) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_mismatch($1, '-', $2) $$;

CREATE OR REPLACE FUNCTION plruby.any_mul(bigint, bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 * $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(bigint, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 * $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(bigint, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 * $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(float8, bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 * $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(float8, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 * $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(float8, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_to_dec($1) * $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(numeric, bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 * $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(numeric, float8) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 * plruby.flo_to_dec($2) $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(numeric, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 * $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(text, bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN $2 >= 0 THEN pg_catalog.repeat($1, $2::integer)
    ELSE plruby.fail($1 || $2::pg_catalog.text, 'ArgumentError', 'negative argument') END
$$;
CREATE OR REPLACE FUNCTION plruby.any_mul(interval, float8) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 * $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_mul(float8, interval) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT $2 * $1
$$;
CREATE OR REPLACE FUNCTION plruby.any_mul(anyelement, anycompatible) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_mismatch($1, '*', $2) $$;

CREATE OR REPLACE FUNCTION plruby.any_div(bigint, bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.int_div($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_div(bigint, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 / $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_div(bigint, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 / $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_div(float8, bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 / $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_div(float8, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 / $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_div(float8, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_to_dec($1) / $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_div(numeric, bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 / $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_div(numeric, float8) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 / plruby.flo_to_dec($2) $$;
CREATE OR REPLACE FUNCTION plruby.any_div(numeric, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT $1 / $2 $$;
CREATE OR REPLACE FUNCTION plruby.any_div(float8, interval) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT $1 / plruby.time_duration_seconds($2)::float
$$;
CREATE OR REPLACE FUNCTION plruby.any_div(bigint, interval) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.any_mismatch($1, '/', $2)
$$;
CREATE OR REPLACE FUNCTION plruby.any_div(anyelement, anycompatible) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_mismatch($1, '/', $2) $$;

CREATE OR REPLACE FUNCTION plruby.any_mod(bigint, bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.int_mod($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_mod(bigint, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_mod($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_mod(bigint, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_mod($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_mod(float8, bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_mod($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_mod(float8, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_mod($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_mod(float8, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_mod(plruby.flo_to_dec($1), $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_mod(numeric, bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_mod($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_mod(numeric, float8) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_mod($1, plruby.flo_to_dec($2)) $$;
CREATE OR REPLACE FUNCTION plruby.any_mod(numeric, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_mod($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_mod(anyelement, anycompatible) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_mismatch($1, '%', $2) $$;

CREATE OR REPLACE FUNCTION plruby.any_pow(bigint, bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.int_pow($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_pow(bigint, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_pow($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_pow(bigint, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_pow($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_pow(float8, bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_pow_int($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_pow(float8, float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.flo_pow($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_pow(float8, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_pow(plruby.flo_to_dec($1), $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_pow(numeric, bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_pow($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_pow(numeric, float8) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_pow($1, plruby.flo_to_dec($2)) $$;
CREATE OR REPLACE FUNCTION plruby.any_pow(numeric, numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.dec_pow($1, $2) $$;
CREATE OR REPLACE FUNCTION plruby.any_pow(anyelement, anycompatible) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_mismatch($1, '**', $2) $$;

CREATE OR REPLACE FUNCTION plruby.any_neg(bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT -$1 $$;
CREATE OR REPLACE FUNCTION plruby.any_neg(float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT -$1 $$;
CREATE OR REPLACE FUNCTION plruby.any_neg(numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT -$1 $$;
CREATE OR REPLACE FUNCTION plruby.any_neg(interval) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT -$1 $$;
CREATE OR REPLACE FUNCTION plruby.any_neg(anyelement) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT plruby.any_undefined($1, '-@', $1) $$;
