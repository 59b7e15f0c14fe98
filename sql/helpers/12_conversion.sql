-- Numbers to and from text. A parser gives NULL for text that Ruby's strict conversion rejects.

CREATE OR REPLACE FUNCTION plruby.int_digits(n bigint, base bigint) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  digits bigint[];
BEGIN
  IF base < 2 THEN
    RETURN plruby.fail(digits, 'ArgumentError',
      CASE WHEN base < 0 THEN 'negative radix' ELSE 'invalid radix ' || base::pg_catalog.text END);
  ELSIF n < 0 THEN
    RETURN plruby.fail(digits, 'Math::DomainError', 'out of domain');
  END IF;
  LOOP
    digits := pg_catalog.array_append(digits, n % base);
    n := n / base;
    EXIT WHEN n = 0;
  END LOOP;
  RETURN digits;
END
$$;

CREATE OR REPLACE FUNCTION plruby.int_long_digit_sum(n bigint, base bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  total bigint := 0;
  digit bigint;
BEGIN
  FOREACH digit IN ARRAY plruby.int_digits(n, base) LOOP
    total := total + digit;
  END LOOP;
  RETURN total;
END
$$;

CREATE OR REPLACE FUNCTION plruby.int_digit_sum(n bigint, base bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN base = 10 AND n BETWEEN 0 AND 99 THEN n / 10 + n % 10 ELSE plruby.int_long_digit_sum(n, base) END
$$;

CREATE OR REPLACE FUNCTION plruby.int_to_s(n bigint, base bigint) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  digits pg_catalog.text := '';
  rest bigint := n;
BEGIN
  IF base NOT BETWEEN 2 AND 36 THEN
    RETURN plruby.fail(digits, 'ArgumentError', 'invalid radix ' || base::pg_catalog.text);
  ELSIF base = 16 AND n >= 0 THEN
    RETURN pg_catalog.to_hex(n);
  END IF;
  LOOP
    digits := pg_catalog.substr(
      '0123456789abcdefghijklmnopqrstuvwxyz', pg_catalog.abs(rest % base)::integer + 1, 1)
        || digits;
    rest := rest / base;
    EXIT WHEN rest = 0;
  END LOOP;
  RETURN CASE WHEN n < 0 THEN '-' || digits ELSE digits END;
END
$$;

-- Base 0 lets a prefix choose.
CREATE OR REPLACE FUNCTION plruby.int_parse(s text, base bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  digits pg_catalog.text COLLATE "C" := s;
  prefixed integer;
  negative boolean;
  digit integer;
  total numeric := 0;
BEGIN
  IF base IN (0, 10) AND digits ~ '^-?[1-9][0-9]*$' THEN
    RETURN s::bigint;
  ELSIF base NOT BETWEEN 2 AND 36 AND base <> 0 THEN
    RETURN plruby.fail(base, 'ArgumentError', 'invalid radix ' || base::pg_catalog.text);
  END IF;
  digits := pg_catalog.lower(pg_catalog.btrim(digits, E' \t\n\x0b\f\r'));
  negative := digits ~ '^-';
  digits := pg_catalog.regexp_replace(digits, '^[+-]', '');
  prefixed := CASE pg_catalog.left(digits, 2)
    WHEN '0x' THEN 16 WHEN '0b' THEN 2 WHEN '0o' THEN 8 WHEN '0d' THEN 10
  END;
  IF base IN (0, prefixed) AND prefixed IS NOT NULL THEN
    base := prefixed;
    digits := pg_catalog.substr(digits, 3);
  ELSIF base = 0 THEN
    base := CASE WHEN digits ~ '^0' THEN 8 ELSE 10 END;
  END IF;
  IF digits !~ '^[0-9a-z]+(_[0-9a-z]+)*$' THEN
    RETURN NULL;
  END IF;
  digits := pg_catalog.replace(digits, '_', '');
  FOR i IN 1 .. pg_catalog.length(digits) LOOP
    digit := pg_catalog.strpos('0123456789abcdefghijklmnopqrstuvwxyz',
      pg_catalog.substr(digits, i, 1)) - 1;
    IF digit >= base THEN
      RETURN NULL;
    END IF;
    total := LEAST(total * base + digit, 1e19);
  END LOOP;
  RETURN CASE WHEN negative THEN -total ELSE total END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.flo_parse(s text) RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  number pg_catalog.text COLLATE "C" := pg_catalog.btrim(s, E' \t\n\x0b\f\r');
BEGIN
  IF number ~* '^[+-]?(([0-9]+(_[0-9]+)*)?[.])?[0-9]+(_[0-9]+)*(e[+-]?[0-9]+(_[0-9]+)*)?$'
      OR number ~* '^[+-]?0x[0-9a-f]+(_[0-9]+)*(([.][0-9a-f]+)?p[+-]?[0-9]+)?$' THEN
    RETURN pg_catalog.replace(number, '_', '')::float;
  END IF;
  RETURN NULL;
END
$$;

-- BigDecimal() when "whole", and otherwise String#to_d, which reads as much as it can.
CREATE OR REPLACE FUNCTION plruby.dec_parse(s text, whole boolean) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  given pg_catalog.text COLLATE "C" := pg_catalog.btrim(s, E' \t\n\x0b\f\r');
  number pg_catalog.text COLLATE "C";
BEGIN
  IF given ~ '^(-?[0-9]+([.][0-9]+)?|[+-]?Infinity|NaN)$' THEN
    RETURN given::numeric;
  END IF;
  number := pg_catalog.substring(pg_catalog.regexp_replace(given, '^([+-]?[0-9_]*[0-9])[.]([eEdD])',
    E'\\1\\2'),
    '^[+-]?(?:(?:[0-9]+(?:_[0-9]+)*)?[.])?[0-9]+(?:_[0-9]+)*(?:[eEdD][+-]?[0-9]+(?:_[0-9]+)*)?');
  IF whole AND number IS DISTINCT FROM given AND given !~ '^[+-]?([0-9]+_)+$' THEN
    RETURN NULL;
  END IF;
  RETURN COALESCE(pg_catalog.translate(number, 'dD_', 'ee')::numeric, 0);
END
$$;

-- BigDecimal#to_s("F").
CREATE OR REPLACE FUNCTION plruby.dec_to_plain(x numeric) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (pg_catalog.trim_scale(x) + 0.0)::pg_catalog.text
$$;

-- The power of ten of the first digit of a number other than zero.
CREATE OR REPLACE FUNCTION plruby.dec_magnitude(x numeric) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.length(pg_catalog.ltrim(pg_catalog.translate(x::pg_catalog.text, '-.', ''),
    '0'))
    - pg_catalog.scale(x) - 1
$$;

CREATE OR REPLACE FUNCTION plruby.int_ordinal(n bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.abs(n % 100) BETWEEN 11 AND 13 THEN 'th'
    ELSE COALESCE((ARRAY['st', 'nd', 'rd'])[pg_catalog.abs(n % 10)], 'th')
  END
$$;

-- A Float as BigDecimal takes it, in to_d and in arithmetic: its shortest digits, cut off at 16.
CREATE OR REPLACE FUNCTION plruby.flo_to_d(x float8) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  shortest numeric := plruby.flo_to_dec(x);
BEGIN
  IF x = 0 OR pg_catalog.abs(x) >= 'Infinity' THEN
    RETURN shortest;
  END IF;
  RETURN pg_catalog.trim_scale(pg_catalog.trunc(shortest, 15 - plruby.dec_magnitude(shortest)));
END
$$;
