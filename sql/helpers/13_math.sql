-- Integer's number theory, and the functions of Math that the server lacks or bounds otherwise.

CREATE OR REPLACE FUNCTION plruby.int_bit_length(n bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.length(pg_catalog.ltrim((n # (n >> 63))::bit(64)::pg_catalog.text, '0'))::bigint
$$;

CREATE OR REPLACE FUNCTION plruby.int_pow_mod(base bigint, exponent bigint, modulus bigint)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  square numeric := base;
  result numeric := 1;
BEGIN
  IF exponent < 0 THEN
    RETURN plruby.fail(base, 'RangeError',
      'Integer#pow() 1st argument cannot be negative when 2nd argument specified');
  END IF;
  WHILE exponent > 0 LOOP
    IF exponent & 1 = 1 THEN
      result := result * square % modulus;
    END IF;
    square := square * square % modulus;
    exponent := exponent >> 1;
  END LOOP;
  RETURN plruby.dec_mod(result, modulus);
END
$$;

-- Ruby cancels common factors first, which shows once a Float cannot hold the operands.
CREATE OR REPLACE FUNCTION plruby.int_fdiv(a bigint, b bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN b = 0 THEN a * 'Infinity'::float
    ELSE (a / GREATEST(pg_catalog.gcd(a, b), 1))::float
      / NULLIF(b / GREATEST(pg_catalog.gcd(a, b), 1), 0)
  END
$$;

-- Gives x, if it is NaN or within the domain of the named function.
CREATE OR REPLACE FUNCTION plruby.flo_within(x float8, low float8, high float8, name text)
RETURNS float8 LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 1 AS $$
BEGIN
  IF x BETWEEN low AND high OR x = 'NaN' THEN
    RETURN x;
  END IF;
  RETURN plruby.fail(x, 'Math::DomainError', 'Numerical argument is out of domain - "' || name
    || '"');
END
$$;

CREATE OR REPLACE FUNCTION plruby.int_sqrt(n bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN n < 0 THEN plruby.flo_within(n, 0, 0, 'isqrt')::bigint
    ELSE pg_catalog.trunc(pg_catalog.sqrt(GREATEST(n, 0) + 0.00000000000000000000))::bigint
  END
$$;

-- Adding zero turns -0.0 into 0.0.
CREATE OR REPLACE FUNCTION plruby.flo_sqrt(x float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.sqrt(CASE WHEN x >= 0 THEN x + 0 ELSE plruby.flo_within(x, 0, 0, 'sqrt') END)
$$;

-- Ruby follows the C library's cube root with one step of Newton's method.
CREATE OR REPLACE FUNCTION plruby.flo_cbrt(x float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  root float := pg_catalog.cbrt(x);
BEGIN
  IF root = 0 OR pg_catalog.abs(root) >= 'Infinity' THEN
    RETURN root;
  END IF;
  RETURN (2 * root + x / root / root) / 3;
END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_exp(x float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.exp(CASE WHEN x <= -745.1332191019412::float THEN '-Infinity' ELSE x END)
$$;

CREATE OR REPLACE FUNCTION plruby.flo_log(x float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN x > 0 THEN pg_catalog.ln(x)
    ELSE plruby.flo_within(x, 0, 0, 'log') - 'Infinity' END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_log10(x float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN x > 0 THEN pg_catalog.log10(x) ELSE plruby.flo_within(x, 0, 0, 'log10') - 'Infinity'
  END
$$;

-- The server has no log2 for a Float, so this rounds a result with digits to spare.
CREATE OR REPLACE FUNCTION plruby.flo_log2(x float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF x <= 0 THEN
    RETURN plruby.flo_within(x, 0, 0, 'log2') - 'Infinity';
  ELSIF x >= 'Infinity' THEN
    RETURN x;
  END IF;
  RETURN pg_catalog.round(plruby.flo_exponent(x) + 52 + pg_catalog.ln(
    pg_catalog.round(plruby.flo_mantissa(x), 40) / 4503599627370496
  ) / 0.6931471805599453094172321214581765680755, 38);
END
$$;

-- Borges's corrected square root, which rounds as the GNU C library's hypot does.
CREATE OR REPLACE FUNCTION plruby.flo_hypot(a float8, b float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  long float := GREATEST(pg_catalog.abs(a), pg_catalog.abs(b));
  short float := LEAST(pg_catalog.abs(a), pg_catalog.abs(b));
  root float;
  delta float;
  excess float;
BEGIN
  IF 'Infinity' IN (long, short) THEN
    RETURN 'Infinity';
  ELSIF long = 'NaN' OR short = 0 OR short <= long / 18014398509481984 THEN
    RETURN long + short;
  ELSIF short < 1e-130::float THEN
    RETURN plruby.flo_hypot(long * 2::float ^ 600, short * 2::float ^ 600) / 2::float ^ 600;
  END IF;
  root := pg_catalog.sqrt(long * long + short * short);
  IF root <= 2 * short THEN
    delta := root - short;
    excess := long * (2 * delta - long) + (delta - 2 * (long - short)) * delta;
  ELSE
    delta := root - long;
    excess := 2 * delta * (long - 2 * short) + ((4 * delta - short) * short + delta * delta);
  END IF;
  RETURN root - excess / (2 * root);
END
$$;

-- Float#next_float. The one before x is the negative of the one after -x.
CREATE OR REPLACE FUNCTION plruby.flo_next(x float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  exponent integer := plruby.flo_exponent(x);
BEGIN
  IF x = '-Infinity' THEN
    RETURN -1.7976931348623157e308;
  ELSIF x >= 1.7976931348623157e308::float THEN
    RETURN x * 'Infinity';
  ELSIF x < 0 AND plruby.flo_mantissa(x) = 4503599627370496 THEN
    exponent := GREATEST(exponent - 1, -1074);
  END IF;
  RETURN -(-x - pg_catalog.power(2::float, exponent::float));
END
$$;

-- A random Integer from low to high. Two draws give more bits than any range can use.
CREATE OR REPLACE FUNCTION plruby.int_random(low bigint, high bigint) RETURNS bigint
LANGUAGE sql VOLATILE PARALLEL RESTRICTED AS $$
  SELECT CASE WHEN low <= high THEN (low + (
    pg_catalog.floor(pg_catalog.random() * 281474976710656)::bigint::numeric * 281474976710656
      + pg_catalog.floor(pg_catalog.random() * 281474976710656)::bigint
  ) % (high::numeric - low + 1))::bigint END
$$;
