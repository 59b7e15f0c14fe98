-- Rounding. A mode is one of BigDecimal's: half_up, half_even, half_down, floor, ceil, up, down.

CREATE OR REPLACE FUNCTION plruby.dec_power_of_ten(exponent bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT ('1e' || exponent::pg_catalog.text)::numeric
$$;

CREATE OR REPLACE FUNCTION plruby.dec_round(x numeric, digits bigint, mode text) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 5 AS $$
DECLARE
  kept numeric := pg_catalog.trunc(x, digits::integer);
  unit numeric;
  dropped numeric;
BEGIN
  IF kept = x OR mode COLLATE "C" = (CASE WHEN x > 0 THEN 'floor' ELSE 'ceil' END) THEN
    RETURN kept;
  END IF;
  unit := plruby.dec_power_of_ten(-digits);
  dropped := pg_catalog.abs(x - kept) * 2;
  IF (CASE mode COLLATE "C"
    WHEN 'half_up' THEN dropped >= unit
    WHEN 'half_down' THEN dropped > unit
    WHEN 'half_even' THEN dropped > unit OR dropped = unit AND kept % (unit * 2) <> 0
    WHEN 'floor' THEN x < 0
    WHEN 'ceil' THEN x > 0
    ELSE mode COLLATE "C" = 'up'
  END) THEN
    RETURN kept + pg_catalog.sign(x) * unit;
  END IF;
  RETURN kept;
END
$$;

CREATE OR REPLACE FUNCTION plruby.dec_to_i(x numeric) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.abs(x) < 'Infinity' THEN pg_catalog.trunc(x)::bigint
    ELSE plruby.flo_domain_error(x::float)
  END
$$;

-- The floored quotient, which the server's division could round up to the next integer.
CREATE OR REPLACE FUNCTION plruby.dec_div(a numeric, b numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.div(a, b) - CASE WHEN (a < 0) = (b < 0) OR a % b = 0 THEN 0 ELSE 1 END
$$;

-- C's round(). The server's rounds a half to even.
CREATE OR REPLACE FUNCTION plruby.flo_nearest(x float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.abs(x - pg_catalog.trunc(x)) = 0.5::float THEN x + (x - pg_catalog.trunc(x))
    ELSE pg_catalog.round(x)
  END
$$;

-- Ruby scales, rounds, and then corrects for the error of the scaling; each step here is its step.
CREATE OR REPLACE FUNCTION plruby.flo_round(x float8, digits bigint, mode text) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  size float := pg_catalog.abs(x);
  how pg_catalog.text COLLATE "C" := mode;
  magnitude integer;
  factor float;
  whole float;
  numerator numeric;
  denominator numeric;
BEGIN
  IF how = 'down' THEN
    how := CASE WHEN x < 0 THEN 'ceil' ELSE 'floor' END;
  END IF;
  IF digits <= 0 THEN
    IF size >= 'Infinity' THEN
      RETURN plruby.flo_domain_error(x);
    ELSIF digits < 0 AND how NOT IN ('floor', 'ceil') THEN
      x := pg_catalog.trunc(x);
    END IF;
    RETURN plruby.dec_round(plruby.flo_exact(x), digits, how);
  ELSIF size = 0 OR size >= 'Infinity' THEN
    RETURN x;
  ELSIF digits > 8 OR size NOT BETWEEN 0.1::float AND 1e10::float THEN
    magnitude := plruby.flo_exponent(x) + 53;
    IF digits >= 17 - (CASE WHEN magnitude > 0 THEN magnitude / 4 ELSE magnitude / 3 - 1 END) THEN
      RETURN x;
    ELSIF magnitude <= 0 AND digits < -(magnitude / 4)
        AND (CASE how WHEN 'floor' THEN x > 0 WHEN 'ceil' THEN x < 0 ELSE true END) THEN
      RETURN 0;
    ELSIF digits > 14 AND how NOT IN ('floor', 'ceil') THEN
      -- Past 14 digits Ruby rounds a Rational, and divides its lowest terms.
      denominator := plruby.dec_power_of_ten(digits);
      numerator := plruby.dec_round(plruby.flo_exact(x), digits, how) * denominator;
      IF denominator / pg_catalog.gcd(numerator, denominator) >= 4611686018427387904 THEN
        RETURN plruby.big_fdiv(numerator, denominator);
      END IF;
      RETURN (numerator / pg_catalog.gcd(numerator, denominator))::float
        / (denominator / pg_catalog.gcd(numerator, denominator))::float;
    END IF;
  END IF;
  factor := pg_catalog.power(10::float, digits::float);
  IF how = 'floor' THEN
    whole := pg_catalog.floor(x * factor);
    RETURN CASE WHEN (whole + 1) / factor > x THEN whole ELSE whole + 1 END / factor;
  ELSIF how = 'ceil' THEN
    RETURN pg_catalog.ceil(x * factor) / factor;
  ELSIF how = 'half_even' THEN
    whole := pg_catalog.floor(size * factor);
    IF size * factor - whole > 0.5::float THEN
      whole := whole + 1;
    ELSIF size * factor - whole = 0.5::float OR (whole + 0.5::float) / factor <= size THEN
      whole := whole + plruby.flo_fmod(whole, 2);
    END IF;
  ELSE
    whole := plruby.flo_nearest(size * factor);
    IF how = 'half_up' AND (whole + 0.5::float) / factor <= size THEN
      whole := whole + 1;
    ELSIF how = 'half_down' AND (whole - 0.5::float) / factor >= size THEN
      whole := whole - 1;
    END IF;
  END IF;
  RETURN pg_catalog.sign(x) * whole / factor;
END
$$;

-- The first half of Float#divmod.
CREATE OR REPLACE FUNCTION plruby.flo_quotient(a float8, b float8) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  rest float := plruby.flo_fmod(a, b);
  borrowed boolean := plruby.flo_mod(a, b) <> rest;
BEGIN
  RETURN plruby.flo_to_i(
    CASE WHEN pg_catalog.abs(a) = 'Infinity' THEN a ELSE plruby.flo_nearest((a - rest) / b) END
      - borrowed::integer
  );
END
$$;
