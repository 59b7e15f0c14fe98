-- Integers that may pass 64 bits, which are numerics without a fraction.

CREATE OR REPLACE FUNCTION plruby.big_pow(base numeric, exponent numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN exponent >= 0 THEN plruby.dec_pow(base, exponent)
    ELSE plruby.int_pow(GREATEST(LEAST(base, 2), -2)::bigint, exponent::bigint)::numeric END
$$;

-- Enough digits that the quotient is rounded to a Float only once.
CREATE OR REPLACE FUNCTION plruby.big_fdiv(a numeric, b numeric) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN b = 0 THEN plruby.flo_div(pg_catalog.sign(a)::float, 0::float)
    ELSE (pg_catalog.round(a, 400) / b)::float END
$$;
