-- The directives of Kernel#format. "flags" holds any of "-+0# ", an absent width is 0, a negative
-- width pads on the right, and a negative precision is an absent one.

CREATE OR REPLACE FUNCTION plruby.fmt_pad(s text, width bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN width < 0 THEN s || pg_catalog.repeat(' ', (-width)::integer - pg_catalog.length(s))
    ELSE pg_catalog.repeat(' ', width::integer - pg_catalog.length(s)) || s
  END
$$;

-- Joins a number's sign and prefix to its digits, filling the width as the flags ask.
CREATE OR REPLACE FUNCTION plruby.fmt_number(
  negative boolean, prefix text, digits text, filler text, flags text, width bigint
) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  flagged pg_catalog.text COLLATE "C" := flags;
  head pg_catalog.text := CASE
    WHEN negative THEN '-' WHEN flagged LIKE '%+%' THEN '+' WHEN flagged LIKE '% %' THEN ' ' ELSE ''
  END || prefix;
BEGIN
  IF flagged LIKE '%-%' THEN
    width := -pg_catalog.abs(width);
  ELSIF flagged LIKE '%0%' THEN
    head := head || pg_catalog.repeat(filler, width::integer - pg_catalog.length(head || digits));
  END IF;
  RETURN plruby.fmt_pad(head || digits, width);
END
$$;

-- %d, %x, %X, %o, %b and %B.
CREATE OR REPLACE FUNCTION plruby.fmt_integer(
  n bigint, directive text, flags text, width bigint, places bigint
) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  letter pg_catalog.text COLLATE "C" := directive;
  base integer :=
    CASE pg_catalog.lower(letter) WHEN 'x' THEN 16 WHEN 'o' THEN 8 WHEN 'b' THEN 2 ELSE 10 END;
  complement boolean := n < 0 AND base <> 10 AND flags COLLATE "C" !~ '[+ ]';
  prefix pg_catalog.text := '';
  filler pg_catalog.text := '0';
  digits pg_catalog.text COLLATE "C";
BEGIN
  IF base = 10 THEN
    digits := pg_catalog.ltrim(n::pg_catalog.text, '-');
  ELSIF complement THEN
    filler := plruby.int_to_s(base - 1, base);
    digits := filler || pg_catalog.translate(
      pg_catalog.ltrim(plruby.int_to_s(~n, base), '0') COLLATE "C",
      '0123456789abcdef', pg_catalog.right('fedcba9876543210', base));
  ELSE
    digits := pg_catalog.ltrim(plruby.int_to_s(n, base), '-');
  END IF;
  IF base <> 10 AND flags COLLATE "C" LIKE '%#%' THEN
    IF base <> 8 THEN
      prefix := CASE WHEN n = 0 THEN '' ELSE '0' || letter END;
    ELSIF NOT complement AND places <= pg_catalog.length(digits) AND (n <> 0 OR places = 0) THEN
      prefix := '0';
    END IF;
  END IF;
  IF places >= 0 THEN
    digits := CASE WHEN n = 0 THEN '' ELSE digits END;
    digits := pg_catalog.repeat(filler,
      places::integer - pg_catalog.length(digits) - 2 * complement::integer)
      || digits;
    flags := pg_catalog.translate(flags, '0', '');
  END IF;
  digits := plruby.fmt_number(n < 0 AND NOT complement,
    CASE WHEN complement THEN prefix || '..' ELSE prefix END, digits, filler, flags, width);
  RETURN CASE WHEN letter = 'X' THEN pg_catalog.upper(digits) ELSE digits END;
END
$$;

-- Whether Ruby takes a positive x for a tie when it keeps that many digits. It finds up to 14
-- digits in floating point, and what is within its error of a tie counts as one: 2.675 gives 2.68.
CREATE OR REPLACE FUNCTION plruby.fmt_near_tie(x float8, magnitude integer, kept integer)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  roundings integer := 2;
  factor float := plruby.dec_power_of_ten(pg_catalog.abs(magnitude) & 15);
  rest float := CASE WHEN magnitude < 0 THEN x * factor ELSE x END;
  error float;
BEGIN
  IF kept NOT BETWEEN 1 AND 14 THEN
    RETURN false;
  END IF;
  FOR i IN 4 .. 8 LOOP
    CONTINUE WHEN pg_catalog.abs(magnitude) & (1 << i) = 0;
    roundings := roundings + 1;
    IF magnitude < 0 THEN
      rest := rest * plruby.dec_power_of_ten(1 << i)::float;
    ELSE
      factor := factor * plruby.dec_power_of_ten(1 << i)::float;
    END IF;
  END LOOP;
  IF magnitude > 0 THEN
    rest := rest / factor;
  END IF;
  error := (roundings * rest + 7) / 4503599627370496 * plruby.dec_power_of_ten(kept - 1)::float;
  FOR i IN 2 .. kept LOOP
    rest := (rest - pg_catalog.trunc(rest)) * 10;
  END LOOP;
  RETURN rest - pg_catalog.trunc(rest) BETWEEN 0.5::float - error AND 0.5::float + error;
END
$$;

-- A finite x that is not negative, rounded to decimal places as Ruby's printf rounds it.
CREATE OR REPLACE FUNCTION plruby.fmt_round(x float8, places bigint) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  scaled float;
  exact numeric;
  magnitude integer;
BEGIN
  IF places BETWEEN 0 AND 12 AND x < 1e12::float THEN
    scaled := x * pg_catalog.power(10::float, places::float);
    IF pg_catalog.abs(scaled - pg_catalog.trunc(scaled) - 0.5::float) * 1e13::float > scaled THEN
      RETURN scaled::bigint * plruby.dec_power_of_ten(-places);
    END IF;
  END IF;
  exact := plruby.flo_exact(x);
  magnitude := plruby.dec_magnitude(exact);
  IF x > 0 AND plruby.fmt_near_tie(x, magnitude, (places + magnitude + 1)::integer) THEN
    exact := pg_catalog.trunc(exact, places::integer) + 5 * plruby.dec_power_of_ten(-places - 1);
  END IF;
  RETURN plruby.dec_round(exact, places, 'half_even');
END
$$;

-- %f, %e, %E, %g and %G.
CREATE OR REPLACE FUNCTION plruby.fmt_float(
  x float8, directive text, flags text, width bigint, places bigint
) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  letter pg_catalog.text COLLATE "C" := directive;
  general boolean := letter IN ('g', 'G');
  size float := pg_catalog.abs(x);
  rounded numeric;
  dropped numeric;
  trimmed boolean := false;
  magnitude integer := 0;
  suffix pg_catalog.text := '';
  digits pg_catalog.text COLLATE "C";
BEGIN
  IF size >= 'Infinity' THEN
    RETURN plruby.fmt_number(x < 0, '', CASE WHEN x = 'NaN' THEN 'NaN' ELSE 'Inf' END, '', flags,
      width);
  END IF;
  places := CASE WHEN places < 0 THEN 6 ELSE places END;
  IF letter = 'f' THEN
    rounded := plruby.fmt_round(size, places);
  ELSE
    places := GREATEST(places - general::integer, 0);
    rounded := plruby.fmt_round(size, places - CASE
      WHEN x = 0 THEN 0 ELSE plruby.dec_magnitude(plruby.flo_exact(size))
    END);
    magnitude := CASE WHEN x = 0 THEN 0 ELSE plruby.dec_magnitude(rounded) END;
    dropped := (plruby.flo_exact(size) - rounded) * plruby.dec_power_of_ten(places - magnitude);
    -- Ruby leaves the trailing zeros of %g in place when it has rounded a tie down.
    trimmed := general AND (dropped < 0.5
      OR dropped = 0.5 AND (size > pg_catalog.trunc(size) OR size >= 1e15::float));
    IF general AND magnitude BETWEEN -4 AND places THEN
      places := places - magnitude;
    ELSE
      rounded := rounded * plruby.dec_power_of_ten(-magnitude);
      suffix := pg_catalog.translate(letter, 'gG', 'eE') || plruby.flo_exponent_to_s(magnitude);
    END IF;
    rounded := pg_catalog.round(rounded, places::integer);
  END IF;
  IF flags COLLATE "C" LIKE '%#%' THEN
    digits := rounded::pg_catalog.text || CASE WHEN places = 0 THEN '.' ELSE '' END;
  ELSE
    digits := CASE WHEN trimmed THEN pg_catalog.trim_scale(rounded) ELSE rounded END;
  END IF;
  RETURN plruby.fmt_number(plruby.flo_signbit(x), '', digits || suffix, '0', flags, width);
END
$$;

-- %.2f and the like. All but the numbers near a tie take the first case of fmt_round.
CREATE OR REPLACE FUNCTION plruby.fmt_fixed(x float8, places bigint) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN (places BETWEEN 0 AND 12 AND x BETWEEN 1e-9::float AND 1e11::float) IS NOT TRUE
      THEN plruby.fmt_float(x, 'f', '', 0, places)
    WHEN pg_catalog.abs(x * pg_catalog.power(10::float, LEAST(GREATEST(places, 0), 12)::float)
      - pg_catalog.trunc(x * pg_catalog.power(10::float, LEAST(GREATEST(places, 0), 12)::float)) - 0.5::float)
      * 1e13::float > x * pg_catalog.power(10::float, LEAST(GREATEST(places, 0), 12)::float)
      THEN ((x * pg_catalog.power(10::float, LEAST(GREATEST(places, 0), 12)::float))::bigint
        * pg_catalog.trim_scale(pg_catalog.power(0.1, LEAST(GREATEST(places, 0), 12))))::pg_catalog.text
    ELSE plruby.fmt_float(x, 'f', '', 0, places) END
$$;

-- %f of an Integer, which Ruby prints exactly.
CREATE OR REPLACE FUNCTION plruby.fmt_whole(n bigint, flags text, width bigint, places bigint)
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.fmt_number(n < 0, '', pg_catalog.round(
    pg_catalog.abs(n::numeric), CASE WHEN places < 0 THEN 6 ELSE places::integer END
  )::pg_catalog.text, '0', flags, width)
$$;

-- ActiveSupport's number_to_delimited, on a number that is already text.
CREATE OR REPLACE FUNCTION plruby.fmt_delimit(number text, delimiter text, separator text)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  whole pg_catalog.text COLLATE "C" := pg_catalog.split_part(number COLLATE "C", '.', 1);
  fraction pg_catalog.text COLLATE "C" := pg_catalog.split_part(number COLLATE "C", '.', 2);
BEGIN
  RETURN pg_catalog.array_to_string(
    pg_catalog.regexp_split_to_array(whole, '(?<=[0-9])(?=(?:[0-9]{3})+$)'), delimiter
  ) || CASE WHEN fraction = '' THEN '' ELSE separator || fraction END;
END
$$;

-- BigDecimal(x, digits), which rounds as printf does.
CREATE OR REPLACE FUNCTION plruby.flo_to_digits(x float8, digits bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.trim_scale(plruby.fmt_float(x, 'e', '', 0, digits - 1)::numeric)
$$;
