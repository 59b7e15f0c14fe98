-- Ruby's arithmetic, where the server's operators mean something else.
--
-- In a body, "float" is the keyword for float8, which no search_path can redefine. The server
-- sorts NaN above Infinity, so abs(x) < 'Infinity' is the test for a finite Float.

CREATE OR REPLACE FUNCTION plruby.int_div(a bigint, b bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN (a # b) >= 0 OR a % b = 0 THEN a / b ELSE a / b - 1 END
$$;

CREATE OR REPLACE FUNCTION plruby.int_mod(a bigint, b bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN (a # b) >= 0 OR a % b = 0 THEN a % b ELSE a % b + b END
$$;

CREATE OR REPLACE FUNCTION plruby.int_pow(base bigint, exponent bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 5 AS $$
DECLARE
  result bigint := 1;
BEGIN
  IF base IN (1, -1) THEN
    exponent := exponent & 1;
  ELSIF exponent < 0 THEN
    IF base = 0 THEN
      RAISE EXCEPTION USING ERRCODE = '22012', MESSAGE = 'divided by 0';
    END IF;
    RAISE EXCEPTION USING ERRCODE = '0A000',
      MESSAGE = 'an Integer to a negative power is a Rational, which plruby does not have',
      HINT = 'Make the base a Float or a BigDecimal, as in 10.0 ** -2.';
  END IF;
  LOOP
    IF exponent & 1 = 1 THEN
      result := result * base;
    END IF;
    exponent := exponent >> 1;
    EXIT WHEN exponent = 0;
    base := base * base;
  END LOOP;
  RETURN result;
END
$$;

-- The server's shifts take the count modulo 64 and drop bits; multiplying raises instead.
CREATE OR REPLACE FUNCTION plruby.int_shl(a bigint, n bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN n < 0 THEN a >> (-GREATEST(n, -63))::integer
    WHEN n < 63 THEN a * (1::bigint << LEAST(n, 62)::integer)
    -- The planner would work out a product of constants even here.
    ELSE a * (1::bigint << LEAST(n, 62)::integer) * CASE WHEN n = 63 THEN 2 ELSE 4 END
  END
$$;

CREATE OR REPLACE FUNCTION plruby.int_shr(a bigint, n bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN n >= 0 THEN a >> LEAST(GREATEST(n, 0), 63)::integer
    ELSE plruby.int_shl(a, -GREATEST(n, -64))
  END
$$;

-- True for -0.0 too.
CREATE OR REPLACE FUNCTION plruby.flo_signbit(x float8) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.get_byte(pg_catalog.float8send(x), 0) > 127
$$;

CREATE OR REPLACE FUNCTION plruby.flo_bits(x float8) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT ('x' || pg_catalog.encode(pg_catalog.float8send(x), 'hex'))::bit(64)::bigint
$$;

-- A finite abs(x) is exactly flo_mantissa(x) * 2 ** flo_exponent(x).
CREATE OR REPLACE FUNCTION plruby.flo_exponent(x float8) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT GREATEST((plruby.flo_bits(x) >> 52) & 2047, 1)::integer - 1075
$$;

CREATE OR REPLACE FUNCTION plruby.flo_mantissa(x float8) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (plruby.flo_bits(x) & 4503599627370495)
    + CASE WHEN pg_catalog.abs(x) < '2.2250738585072014e-308'::float THEN 0
      ELSE 4503599627370496 END
$$;

-- Unlike the server's power(), this keeps every digit and adds none.
CREATE OR REPLACE FUNCTION plruby.dec_pow(base numeric, exponent numeric) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  result numeric := 1;
  remaining bigint;
BEGIN
  IF base = 'NaN' THEN
    RETURN base;
  ELSIF base = 0 AND exponent < 0 THEN
    RETURN 'Infinity';
  ELSIF exponent <> pg_catalog.trunc(exponent) THEN
    IF base < 0 THEN
      RETURN plruby.fail(base, 'Math::DomainError', 'a non-integral exponent for a negative base');
    END IF;
    RETURN pg_catalog.power(base, exponent);
  END IF;
  remaining := pg_catalog.abs(exponent);
  LOOP
    IF remaining & 1 = 1 THEN
      result := result * base;
    END IF;
    remaining := remaining >> 1;
    EXIT WHEN remaining = 0;
    base := base * base;
  END LOOP;
  RETURN CASE WHEN exponent < 0 THEN 1 / result ELSE result END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.dec_mod(a numeric, b numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN (a < 0) = (b < 0) OR a % b = 0 THEN a % b ELSE a % b + b END
$$;

-- Every digit of a finite Float's binary value.
CREATE OR REPLACE FUNCTION plruby.flo_exact(x float8) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  exponent integer := plruby.flo_exponent(x);
  mantissa numeric := plruby.flo_mantissa(x) * pg_catalog.sign(x)::integer;
BEGIN
  IF x = 0 THEN
    RETURN 0;
  ELSIF exponent >= 0 THEN
    RETURN mantissa * pg_catalog.trunc(pg_catalog.power(2::numeric, exponent));
  END IF;
  RETURN mantissa * pg_catalog.trunc(pg_catalog.power(5::numeric, -exponent))
    * ('1e' || exponent::pg_catalog.text)::numeric;
END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_div(a float8, b float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN b <> 0 THEN a / b
    WHEN plruby.flo_signbit(b) THEN a * '-Infinity'::float
    ELSE a * 'Infinity'::float
  END
$$;

-- C's fmod: exact, with the sign of a.
CREATE OR REPLACE FUNCTION plruby.flo_fmod(a float8, b float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  rest float := pg_catalog.abs(a);
  divisor float := pg_catalog.abs(b);
  step float := divisor;
BEGIN
  IF divisor = 0 OR divisor = 'NaN' OR rest >= 'Infinity' THEN
    RETURN 'NaN';
  ELSIF rest < divisor THEN
    RETURN a;
  ELSIF rest < 9e15::float AND divisor = pg_catalog.trunc(divisor) THEN
    rest := (pg_catalog.trunc(rest)::bigint % divisor::bigint)::float
      + (rest - pg_catalog.trunc(rest));
  ELSE
    -- Long division in base 2, where no subtraction rounds.
    WHILE step <= rest - step LOOP
      step := step + step;
    END LOOP;
    LOOP
      IF rest >= step THEN
        rest := rest - step;
      END IF;
      EXIT WHEN step = divisor;
      step := step / 2;
    END LOOP;
  END IF;
  RETURN CASE WHEN a < 0 THEN -rest ELSE rest END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_mod(a float8, b float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  rest float := plruby.flo_fmod(a, b);
BEGIN
  IF b = 0 THEN
    RAISE EXCEPTION USING ERRCODE = '22012', MESSAGE = 'divided by 0';
  ELSIF rest = 0 OR (rest < 0) = (b < 0) THEN
    RETURN rest;
  END IF;
  -- Ruby compares the signs by multiplying, and sees no difference when the product underflows.
  RETURN CASE
    WHEN pg_catalog.ln(pg_catalog.abs(rest)) + pg_catalog.ln(pg_catalog.abs(b))
      < -745.1332191019412::float
    THEN rest ELSE rest + b
  END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_pow(base float8, exponent float8) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 5 AS $$
BEGIN
  IF base = 0 THEN
    IF exponent < 0 THEN
      RETURN plruby.flo_div(1, pg_catalog.power(base, -exponent));
    END IF;
  ELSIF base < 0 AND (exponent <> pg_catalog.trunc(exponent) OR exponent = 'NaN') THEN
    RAISE EXCEPTION USING ERRCODE = '0A000',
      MESSAGE = 'a negative number to a fractional power is a Complex, which plruby does not have';
  ELSIF pg_catalog.abs(exponent) BETWEEN 1 AND 'Infinity'
      AND pg_catalog.ln(pg_catalog.abs(base)) * LEAST(GREATEST(exponent, -1e30::float), 1e30::float)
        < -745.1332191019412::float THEN
    -- The server calls this an underflow. The product keeps the sign of an odd power.
    RETURN 0 * pg_catalog.power(pg_catalog.sign(base), exponent);
  END IF;
  RETURN pg_catalog.power(base, exponent);
END
$$;

-- Ruby squares by multiplying, which can differ from pow() in the last place.
CREATE OR REPLACE FUNCTION plruby.flo_pow_int(base float8, exponent bigint) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN exponent = 2 THEN base * base ELSE plruby.flo_pow(base, exponent::float) END
$$;

-- The shortest decimal that reads back as x, without relying on extra_float_digits.
CREATE OR REPLACE FUNCTION plruby.flo_to_dec(x float8) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  size float := pg_catalog.abs(x);
  candidate numeric := x::numeric;
  printed pg_catalog.text;
BEGIN
  IF size = 0 OR size >= 'Infinity' THEN
    RETURN candidate;
  ELSIF size BETWEEN 1e-300::float AND 1e300::float AND candidate::float = x THEN
    RETURN candidate;
  END IF;
  FOR places IN CASE WHEN size < 1e-300::float THEN 0 ELSE 14 END .. 16 LOOP
    printed := pg_catalog.to_char(size, '9.' || pg_catalog.repeat('9', places) || 'EEEE');
    candidate := printed::numeric;
    CONTINUE WHEN size > 1e308::float AND candidate > 1.7976931348623158e308;
    EXIT WHEN candidate::float = size;
    -- Above a power of two the Floats are twice as far apart, so the next decimal up may do.
    CONTINUE WHEN plruby.flo_mantissa(size) <> 4503599627370496;
    candidate := candidate
      + ('1e' || (pg_catalog.split_part(printed, 'e', 2)::integer
        - places)::pg_catalog.text)::numeric;
    EXIT WHEN candidate::float = size;
  END LOOP;
  RETURN pg_catalog.trim_scale(CASE WHEN x < 0 THEN -candidate ELSE candidate END);
END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_exponent_to_s(exponent integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN exponent < 0 THEN '-' ELSE '+' END
    || CASE WHEN pg_catalog.abs(exponent) < 10 THEN '0' ELSE '' END
    || pg_catalog.abs(exponent)::pg_catalog.text
$$;

CREATE OR REPLACE FUNCTION plruby.flo_to_s(x float8) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  printed pg_catalog.text COLLATE "C";
  digits pg_catalog.text COLLATE "C";
  exponent integer;
BEGIN
  IF pg_catalog.abs(x) >= 1e-4::float AND pg_catalog.abs(x) < 1e15::float THEN
    IF x = pg_catalog.trunc(x) THEN
      RETURN x::bigint::pg_catalog.text || '.0';
    END IF;
    printed := x::pg_catalog.text;
    RETURN CASE WHEN printed::float = x THEN printed ELSE plruby.flo_to_dec(x)::pg_catalog.text END;
  ELSIF x = 0 THEN
    RETURN CASE WHEN plruby.flo_signbit(x) THEN '-0.0' ELSE '0.0' END;
  ELSIF pg_catalog.abs(x) >= 'Infinity' THEN
    RETURN x::pg_catalog.text;
  END IF;
  printed := plruby.flo_to_dec(pg_catalog.abs(x))::pg_catalog.text;
  IF pg_catalog.abs(x) < 1 THEN
    digits := pg_catalog.ltrim(printed, '0.');
    exponent := pg_catalog.length(digits) + 1 - pg_catalog.length(printed);
  ELSIF x = pg_catalog.trunc(x) THEN
    digits := pg_catalog.rtrim(printed, '0');
    exponent := pg_catalog.length(printed) - 1;
  END IF;
  IF digits IS NOT NULL THEN
    printed := pg_catalog.left(digits, 1) || '.'
      || COALESCE(NULLIF(pg_catalog.substr(digits, 2), ''), '0')
      || 'e' || plruby.flo_exponent_to_s(exponent);
  END IF;
  RETURN CASE WHEN x < 0 THEN '-' || printed ELSE printed END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_domain_error(x float8) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 1 AS $$
BEGIN
  RETURN plruby.fail(0, 'FloatDomainError', x::pg_catalog.text);
END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_to_i(x float8) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.abs(x) < 'Infinity' THEN pg_catalog.trunc(x)::bigint
    ELSE plruby.flo_domain_error(x)
  END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_cmp(a float8, b float8) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.btfloat8cmp(NULLIF(a, 'NaN'), NULLIF(b, 'NaN'))::bigint
$$;

-- Converting a to a Float may round, but never past b; so only a tie needs a second look.
-- Every branch reads a, which may hold the check for a nil that b has too.
CREATE OR REPLACE FUNCTION plruby.int_flo_cmp(a bigint, b float8) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN b IS NULL THEN NULLIF(a & 0, 0)
    WHEN a::float <> b THEN plruby.flo_cmp(a::float, b)
    WHEN b >= 9223372036854775808::float THEN -1
    ELSE pg_catalog.btint8cmp(a,
      LEAST(GREATEST(b, -9223372036854775808), 9223372036854774784)::bigint)
  END
$$;

-- Kahan-Babuska summation, as in Array#sum.
CREATE OR REPLACE FUNCTION plruby.flo_sum(items float8[]) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  total float := 0;
  lost float := 0;
  item float;
BEGIN
  FOREACH item IN ARRAY items LOOP
    lost := lost + CASE WHEN pg_catalog.abs(total) >= pg_catalog.abs(item)
      THEN total - (total + item) + item ELSE item - (total + item) + total END;
    total := total + item;
  END LOOP;
  RETURN COALESCE(CASE WHEN pg_catalog.abs(total) < 'Infinity' THEN total + lost ELSE total END,
    plruby.fail(total, 'TypeError', 'nil can''t be coerced into Float'));
END
$$;
