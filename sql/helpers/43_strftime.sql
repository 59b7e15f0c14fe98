-- Printing dates and times. Names come from to_char, which is English unless asked otherwise.

-- An offset as %z prints it, with that many colons.
CREATE OR REPLACE FUNCTION plruby.time_format_offset(seconds bigint, colons integer) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN seconds < 0 THEN '-' ELSE '+' END || pg_catalog.to_char(
    pg_catalog.abs(seconds) * interval '1 second',
      (ARRAY['HH24MI', 'HH24:MI', 'HH24:MI:SS'])[colons + 1])
$$;

-- to_char would print nothing for an infinite date, and the wrong year for one BC.
CREATE OR REPLACE FUNCTION plruby.time_to_char(wall timestamp, codes text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.to_char(CASE
    WHEN wall >= '0001-01-01' AND wall < 'infinity' THEN wall
    ELSE plruby.fail(wall, 'RangeError',
      'cannot format a date that is infinite or before the year 1')
  END, codes)
$$;

-- The value of a directive that prints a number, or NULL for any other.
CREATE OR REPLACE FUNCTION plruby.time_directive_number(letter text, wall timestamp,
  seconds_east bigint)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN CASE pg_catalog.translate(letter, 'ekl', 'dHI') COLLATE "C"
    WHEN 'Y' THEN plruby.time_year(wall)
    WHEN 'm' THEN plruby.time_part('month', wall)
    WHEN 'd' THEN plruby.time_part('day', wall)
    WHEN 'H' THEN plruby.time_part('hour', wall)
    WHEN 'M' THEN plruby.time_part('minute', wall)
    WHEN 'S' THEN plruby.time_part('second', wall)
    WHEN 'I' THEN (plruby.time_part('hour', wall) + 11) % 12 + 1
    WHEN 'y' THEN plruby.int_mod(plruby.time_year(wall), 100)
    WHEN 'C' THEN plruby.int_div(plruby.time_year(wall), 100)
    WHEN 'j' THEN plruby.time_part('doy', wall)
    WHEN 'u' THEN plruby.time_part('isodow', wall)
    WHEN 'w' THEN plruby.time_part('dow', wall)
    WHEN 'G' THEN plruby.time_part('isoyear', wall)
    WHEN 'g' THEN plruby.time_part('isoyear', wall) % 100
    WHEN 'V' THEN plruby.time_part('week', wall)
    WHEN 'U' THEN (plruby.time_part('doy', wall) + 6 - plruby.time_part('dow', wall)) / 7
    WHEN 'W' THEN (plruby.time_part('doy', wall) + 7 - plruby.time_part('isodow', wall)) / 7
    WHEN 's' THEN pg_catalog.floor(EXTRACT(epoch FROM wall))::bigint - seconds_east
  END;
END
$$;

-- The same for a directive that prints text.
CREATE OR REPLACE FUNCTION plruby.time_directive_text(letter text, t timestamptz, zone text,
  dated boolean)
RETURNS text LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
  wall timestamp := plruby.time_wall(t, zone);
  year pg_catalog.text := pg_catalog.to_char(plruby.time_year(wall), 'FM9990000');
  day pg_catalog.text := pg_catalog.lpad(pg_catalog.to_char(wall, 'FMDD'), 2);
BEGIN
  RETURN CASE letter COLLATE "C"
    WHEN '%' THEN '%'
    WHEN 'n' THEN E'\n'
    WHEN 't' THEN E'\t'
    WHEN 'F' THEN year || pg_catalog.to_char(wall, '-MM-DD')
    WHEN 'v' THEN day || pg_catalog.to_char(wall, '-MON-') || year
    WHEN 'c' THEN pg_catalog.to_char(wall, 'Dy Mon "' || day || '" HH24:MI:SS ') || year
    WHEN '+' THEN CASE
      WHEN dated THEN pg_catalog.to_char(wall, 'Dy Mon ') || day || ' 00:00:00 +00:00 ' || year
    END
    WHEN 'Z' THEN CASE WHEN dated THEN '+00:00'
      ELSE COALESCE(plruby.time_abbreviation(t, zone), '') END
    ELSE pg_catalog.to_char(wall, '{
      "A": "FMDay", "a": "Dy", "B": "FMMonth", "b": "Mon", "h": "Mon", "p": "AM", "P": "am",
      "D": "MM/DD/YY", "x": "MM/DD/YY", "T": "HH24:MI:SS", "X": "HH24:MI:SS", "R": "HH24:MI",
      "r": "HH12:MI:SS AM"
    }'::pg_catalog.jsonb ->> letter)
  END;
END
$$;

-- A Date comes as midnight UTC with "dated" set, as the two classes differ on a few directives.
CREATE OR REPLACE FUNCTION plruby.time_strftime(t timestamptz, zone text, pattern text,
  dated boolean)
RETURNS text LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
  wall timestamp := plruby.time_wall(t, zone);
  seconds_east bigint;
  rest pg_catalog.text COLLATE "C" := pattern;
  printed pg_catalog.text := '';
  directive pg_catalog.text COLLATE "C";
  letter pg_catalog.text COLLATE "C";
  flags pg_catalog.text COLLATE "C";
  padding pg_catalog.text COLLATE "C";
  piece pg_catalog.text COLLATE "C";
  width integer;
  number bigint;
BEGIN
  LOOP
    piece := pg_catalog.split_part(rest, '%', 1);
    printed := printed || piece;
    rest := pg_catalog.substr(rest, pg_catalog.length(piece) + 1);
    EXIT WHEN rest = '';
    piece := CASE WHEN wall >= '0001-01-01' AND wall < 'infinity' THEN pg_catalog.to_char(wall, '{
      "Y": "YYYY", "y": "YY", "m": "MM", "d": "DD", "H": "HH24", "I": "HH12", "M": "MI", "S": "SS", "F": "YYYY-MM-DD",
      "T": "HH24:MI:SS", "R": "HH24:MI", "A": "FMDay", "a": "Dy", "B": "FMMonth", "b": "Mon", "p": "AM"
    }'::pg_catalog.jsonb ->> pg_catalog.substr(rest, 2, 1)) END;
    IF piece IS NOT NULL THEN
      printed := printed || piece;
      rest := pg_catalog.substr(rest, 3);
      CONTINUE;
    END IF;
    seconds_east := COALESCE(seconds_east, plruby.time_offset(t, zone));
    directive := pg_catalog.substring(rest, '^%[-0^#_]*[0-9]*:*[EO]?[A-Za-z%+]?');
    rest := pg_catalog.substr(rest, pg_catalog.length(directive) + 1);
    letter := pg_catalog.right(pg_catalog.substr(directive, 2), 1);
    flags := pg_catalog.substring(directive, '^%([-0^#_]*)');
    width := pg_catalog.substring(directive, '[1-9][0-9]*');
    padding := pg_catalog.translate(pg_catalog.right(pg_catalog.translate(flags, '-^#', ''), 1),
      '_', ' ');
    IF directive ~ '[EO].|:[^:z]|:::|[-0-9_].*z'
        OR flags LIKE '%-%' AND (width > 0 OR padding <> '') THEN
      RAISE EXCEPTION USING ERRCODE = '0A000', MESSAGE = 'strftime does not support ' || directive,
        HINT = 'Leave out its flags and modifiers.';
    END IF;
    number := plruby.time_directive_number(letter, wall, seconds_east);
    IF letter = 'Q' AND dated THEN
      number := EXTRACT(epoch FROM wall) * 1000;
    END IF;
    IF number IS NOT NULL THEN
      piece := plruby.fmt_integer(number, 'd',
        CASE WHEN padding = '0' OR padding = '' AND letter NOT IN ('e', 'k', 'l') THEN '0'
          ELSE '' END,
        COALESCE(width, CASE
          WHEN flags LIKE '%-%' OR letter IN ('u', 'w', 's', 'Q') THEN 0
          WHEN letter IN ('Y', 'G') THEN 4 + (number < 0)::integer
          WHEN letter = 'j' THEN 3
          ELSE 2
        END), -1);
    ELSIF letter IN ('L', 'N') THEN
      piece := pg_catalog.rpad(pg_catalog.to_char(wall, 'US'),
        COALESCE(width, CASE letter WHEN 'L' THEN 3 ELSE 9 END), '0');
    ELSIF letter = 'z' THEN
      piece := plruby.time_format_offset(seconds_east,
        pg_catalog.length(directive) - pg_catalog.length(flags) - 2);
    ELSE
      piece := plruby.time_directive_text(letter, t, zone, dated);
      IF flags LIKE '%#%' AND letter IN ('p', 'Z') THEN
        piece := pg_catalog.lower(piece);
      ELSIF flags LIKE '%^%' OR flags LIKE '%#%' AND letter IN ('a', 'A', 'b', 'B', 'h', 'P') THEN
        piece := pg_catalog.upper(piece);
      END IF;
      IF width > pg_catalog.length(piece) AND piece <> '' THEN
        piece := pg_catalog.lpad(piece, width, COALESCE(NULLIF(padding, ''), ' '));
      END IF;
    END IF;
    printed := printed || COALESCE(piece, directive);
  END LOOP;
  RETURN printed;
END
$$;

CREATE OR REPLACE FUNCTION plruby.date_iso8601(d date) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.to_char(plruby.time_year(d), 'FM9990000')
    || pg_catalog.to_char(d::timestamp, '-MM-DD')
$$;

CREATE OR REPLACE FUNCTION plruby.time_iso8601(t timestamptz, zone text, digits bigint) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
  wall timestamp := plruby.time_wall(t, zone);
BEGIN
  RETURN plruby.date_iso8601(wall::pg_catalog.date) || pg_catalog.to_char(wall, '"T"HH24:MI:SS')
    || CASE WHEN digits > 0
      THEN pg_catalog.rpad(pg_catalog.to_char(wall, '.US'), digits::integer + 1, '0') ELSE '' END
    || CASE WHEN zone COLLATE "C" = 'UTC' THEN 'Z'
      ELSE plruby.time_format_offset(plruby.time_offset(t, zone), 1) END;
END
$$;

-- What the server prints in the ISO style, had the connection been in that zone.
CREATE OR REPLACE FUNCTION plruby.time_to_s(t timestamptz, zone text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN zone IS NULL OR NOT pg_catalog.isfinite(t) THEN t::pg_catalog.text
    ELSE pg_catalog.translate(pg_catalog.to_jsonb(t AT TIME ZONE zone) #>> '{}', 'T', ' ')
      || pg_catalog.regexp_replace(plruby.time_format_offset(plruby.time_offset(t, zone), 2),
        '(:00)+$', '')
  END
$$;

-- Likewise for to_jsonb.
CREATE OR REPLACE FUNCTION plruby.time_to_json(t timestamptz, zone text) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN zone IS NULL OR NOT pg_catalog.isfinite(t) THEN pg_catalog.to_jsonb(t)
    ELSE pg_catalog.to_jsonb((pg_catalog.to_jsonb(t AT TIME ZONE zone) #>> '{}')
      || plruby.time_format_offset(plruby.time_offset(t, zone), 1))
  END
$$;
