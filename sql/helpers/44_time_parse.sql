-- Reading dates and times. A reader gives "fields": year, month, day, hour, minute, second, the
-- offset in seconds, and 1 if that offset was spelled as UTC. It gives NULL where Ruby finds no
-- date. Fields without a year are a time of day, today.
--
-- Ruby's parse guesses at nearly any text. These read the usual forms, and raise 0A000 on the rest,
-- which "rescue ArgumentError" does not take for an invalid date.

CREATE OR REPLACE FUNCTION plruby.time_unreadable(s text) RETURNS numeric[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = '0A000',
    MESSAGE = 'plruby cannot tell how Ruby would read the date or time "' || s || '"',
    HINT = 'Use the ISO 8601 form, or strptime with a year, a month and a day.';
END
$$;

CREATE OR REPLACE FUNCTION plruby.time_month_number(name text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.array_position(
    '{jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec}'::pg_catalog.text[],
    pg_catalog.lower(pg_catalog.left(name, 3) COLLATE "C"))
$$;

-- The last two fields, from "Z", "+09:00" or "PST".
CREATE OR REPLACE FUNCTION plruby.time_zone_fields(given text) RETURNS numeric[]
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  name pg_catalog.text COLLATE "C" := pg_catalog.upper(given COLLATE "C");
  parts pg_catalog.text[] :=
    pg_catalog.regexp_match(name, '^(?:GMT|UTC)?([+-])([01][0-9]|2[0-3])(?::?([0-5][0-9]))?$');
  hours numeric := '{
    "Z": 0, "UTC": 0, "UT": 0, "GMT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5,
    "MST": -7, "MDT": -6, "PST": -8, "PDT": -7
  }'::pg_catalog.jsonb ->> name;
BEGIN
  IF name IS NULL THEN
    RETURN ARRAY[NULL, NULL]::numeric[];
  ELSIF parts IS NULL AND hours IS NULL THEN
    RETURN plruby.time_unreadable(given);
  END IF;
  RETURN ARRAY[
    COALESCE(hours * 3600,
      (parts[1] || '60')::integer * (parts[2]::integer * 60 + COALESCE(parts[3]::integer, 0))),
    (name IN ('Z', 'UTC', 'UT', '-00:00', '-0000', '-00'))::integer];
END
$$;

CREATE OR REPLACE FUNCTION plruby.time_parse_fields(s text) RETURNS numeric[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  month CONSTANT pg_catalog.text :=
    '(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?'
    '|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)[.]?';
  rest pg_catalog.text COLLATE "C" := pg_catalog.lower(pg_catalog.btrim(s, E' \t\n\r') COLLATE "C");
  clock pg_catalog.text[] COLLATE "C";
  parts pg_catalog.text[] COLLATE "C";
  hour integer;
BEGIN
  -- Capturing is what makes a regular expression slow, so the commonest forms do without.
  IF rest ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[t ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:[.][0-9]+)?z?)?$' THEN
    parts := pg_catalog.string_to_array(pg_catalog.translate(rest, '-t :z', ',,,,'), ',');
    RETURN ARRAY[parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]]::numeric[]
      || CASE WHEN rest LIKE '%z' THEN '{0,1}' ELSE ARRAY[NULL, NULL]::numeric[] END;
  ELSIF rest ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}[t ][0-9]{2}:[0-9]{2}:[0-9]{2} ?(?:utc|[+-][0-9:]+)$' THEN
    RETURN (plruby.time_parse_fields(pg_catalog.left(rest, 19)))[:6]
      || plruby.time_zone_fields(pg_catalog.ltrim(pg_catalog.substr(rest, 20)));
  ELSIF rest !~ '[0-9]|(?<![a-z])(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat)' THEN
    RETURN NULL;
  END IF;
  IF rest ~ '^([0-9]{1,2}(:[0-9]{2}){0,2} ?[ap]m|[0-9]{1,2}(:[0-9]{2}){1,2})$' THEN
    -- A time of day alone is read beside a stand-in for its date.
    RETURN ARRAY[NULL, NULL, NULL]::numeric[] || (plruby.time_parse_fields(
      '2000-01-01 ' || pg_catalog.regexp_replace(rest, '^([0-9]+)( ?[ap]m)', E'\\1:00\\2')))[4:];
  ELSIF rest ~ '^[0-9]{8},|[0-9 ][ap]m[a-z]' THEN
    RETURN plruby.time_unreadable(s);
  END IF;
  rest := pg_catalog.regexp_replace(rest, '^([0-9]{8}t[0-9]{2})([0-9]{2})([0-9]{2})(z?)$',
    E'\\1:\\2:\\3\\4');
  clock := pg_catalog.regexp_match(rest, '^(.*[0-9])(?:t|,? +| at )([0-9]{1,2}):([0-9]{2})'
    '(?::([0-9]{2}(?:[.][0-9]+)?))?(?: ?([ap])m)? ?([+-][0-9:]+|[a-z]+(?:[+-][0-9:]+)?)?$');
  rest := pg_catalog.regexp_replace(COALESCE(clock[1], rest),
    '^(sun|mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?)(day)?,? +', '');
  parts := COALESCE(
    pg_catalog.regexp_match(rest, '^([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})$'),
    pg_catalog.regexp_match(rest, '^([0-9]{4})/([0-9]{1,2})(?:/([0-9]{1,2}))?$'),
    pg_catalog.regexp_match(rest, '^([0-9]{4})[.]([0-9]{1,2})[.]([0-9]{1,2})$'),
    pg_catalog.regexp_match(rest, '^([0-9]{4})([0-9]{2})([0-9]{2})$'));
  IF parts IS NULL THEN
    rest := pg_catalog.regexp_replace(rest, '^' || month || ' +([0-9]{1,2})(?:st|nd|rd|th)?,? +',
      E'\\2 \\1 ');
    parts := COALESCE(
      pg_catalog.regexp_match(rest, '^(?:([0-9]{1,2})(?:st|nd|rd|th)? +)?' || month
        || ',? +([0-9]{4})$'),
      pg_catalog.regexp_match(rest, '^([0-9]{1,2})-' || month || '-([0-9]{4})$'),
      pg_catalog.regexp_match(rest, '^([0-9]{1,2})/([0-9]{1,2})/([0-9]{4})$'),
      pg_catalog.regexp_match(rest, '^([0-9]{1,2})-([0-9]{1,2})-([0-9]{4})$'),
      pg_catalog.regexp_match(rest, '^([0-9]{1,2})[.]([0-9]{1,2})[.]([0-9]{4})$'));
    IF parts IS NULL THEN
      RETURN plruby.time_unreadable(s);
    END IF;
    parts := ARRAY[parts[3],
      COALESCE(plruby.time_month_number(parts[2])::pg_catalog.text, parts[2]), parts[1]];
  END IF;
  hour := CASE clock[5] WHEN 'a' THEN clock[2]::integer % 12
    WHEN 'p' THEN clock[2]::integer % 12 + 12
    ELSE clock[2]::integer END;
  RETURN parts::numeric[] || ARRAY[hour, clock[3]::numeric, clock[4]::numeric]
    || plruby.time_zone_fields(clock[6]);
END
$$;

-- Date.iso8601, which takes a time as well, or Time.iso8601, which needs one.
CREATE OR REPLACE FUNCTION plruby.time_iso8601_fields(s text, timed boolean) RETURNS numeric[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  given pg_catalog.text COLLATE "C" := pg_catalog.btrim(s, E' \t\n\r');
BEGIN
  IF given ~* '^[0-9]{4}-[0-9]{2}-[0-9]{2}t[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(z|[+-][0-9]{2}(:?[0-9]{2})?)?$'
      OR NOT timed AND given ~* '^([0-9]{8}|[0-9]{4}-[0-9]{2}-[0-9]{2}(t[0-9]{2}:[0-9]{2}z?)?)$' THEN
    RETURN plruby.time_parse_fields(given);
  ELSIF NOT timed AND given ~ '^[0-9]{4}-[0-9]{2}$' THEN
    RETURN plruby.time_parse_fields(given || '-01');
  ELSIF given !~* '^[-+0-9wtz:.,]+$'
    OR given ~ '^[0-9]{4}-([0-9]-[0-9]+|[0-9]+-[0-9])$|^[0-9]{2}[-.][0-9]{2}[-.][0-9]{4}$'
      OR timed AND given !~* 't.*:.*:' THEN
    RETURN NULL;
  END IF;
  RETURN plruby.time_unreadable(s);
END
$$;

CREATE OR REPLACE FUNCTION plruby.time_strptime_fields(s text, pattern text) RETURNS numeric[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  rest pg_catalog.text COLLATE "C" := s;
  wanted pg_catalog.text COLLATE "C" := pattern;
  fields numeric[] := pg_catalog.array_fill(NULL::numeric, ARRAY[8]);
  directive pg_catalog.text COLLATE "C";
  letter pg_catalog.text COLLATE "C";
  crowded boolean;
  piece pg_catalog.text COLLATE "C";
  place integer;
  meridian integer;
BEGIN
  WHILE wanted <> '' LOOP
    directive := pg_catalog.substring(wanted, '^(?:%:?.|.)');
    wanted := pg_catalog.substr(wanted, pg_catalog.length(directive) + 1);
    letter := CASE WHEN directive ~ '^%.' THEN pg_catalog.right(directive, 1) END;
    IF letter IN ('F', 'T', 'D', 'R') THEN
      wanted := CASE letter WHEN 'F' THEN '%Y-%m-%d' WHEN 'T' THEN '%H:%M:%S'
        WHEN 'D' THEN '%m/%d/%y'
        ELSE '%H:%M' END || wanted;
      CONTINUE;
    ELSIF directive ~ E'^[ \t\n]' THEN
      rest := pg_catalog.ltrim(rest, E' \t\n\x0b\f\r');
      CONTINUE;
    ELSIF letter IS NULL OR letter = '%' THEN
      IF pg_catalog.left(rest, 1) <> pg_catalog.left(directive, 1) THEN
        RETURN NULL;
      END IF;
      rest := pg_catalog.substr(rest, 2);
      CONTINUE;
    ELSIF letter !~ '[A-Za-z+]' THEN
      RETURN NULL;
    ELSIF letter !~ '[YymdeHkIlMSLNbBhaApPzZ]' THEN
      RAISE EXCEPTION USING ERRCODE = '0A000', MESSAGE = 'strptime does not support ' || directive;
    END IF;
    -- A number of any length stops at its usual one when another follows at once.
    crowded := wanted ~ '^([0-9]|%[YymdeHkIlMSLNFTDR])';
    piece := pg_catalog.substring(rest, '(?i)^' || CASE
      WHEN letter = 'Y' THEN CASE WHEN crowded THEN '[+-]?[0-9]{1,4}' ELSE '[+-]?[0-9]+' END
      WHEN letter IN ('L', 'N')
        THEN CASE WHEN crowded AND letter = 'L' THEN '[0-9]{1,3}' ELSE '[0-9]+' END
      WHEN letter IN ('y', 'm', 'M', 'S') THEN '[0-9]{1,2}'
      WHEN letter IN ('b', 'B', 'h')
        THEN '(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?'
        '|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)'
      WHEN letter IN ('a', 'A') THEN
        '(?:(?:sun|mon|fri)(?:day)?|tue(?:sday)?|wed(?:nesday)?|thu(?:rsday)?|sat(?:urday)?)'
      WHEN letter IN ('p', 'P') THEN '[ap](?:m|[.]m[.])'
      WHEN letter IN ('z', 'Z') THEN '(?:(?:gmt|utc)?[+-][0-9:]+|[a-z]+)'
      ELSE '[ 0-9]?[0-9]'
    END);
    IF piece IS NULL THEN
      RETURN NULL;
    END IF;
    rest := pg_catalog.substr(rest, pg_catalog.length(piece) + 1);
    place := pg_catalog.strpos('YmdHMS', pg_catalog.translate(letter, 'yekIl', 'YdHHH'));
    IF place > 0 THEN
      fields[place] := piece::numeric
        + CASE WHEN letter <> 'y' THEN 0 WHEN piece::numeric < 69 THEN 2000 ELSE 1900 END;
      IF fields[place] > (ARRAY[NULL, 12, 31, 24, 59, 60])[place]
          OR place IN (2, 3) AND fields[place] = 0
          OR letter IN ('I', 'l') AND fields[place] NOT BETWEEN 1 AND 12 THEN
        RETURN NULL;
      END IF;
    ELSIF letter IN ('L', 'N') THEN
      fields[6] := fields[6] + ('0.' || piece)::numeric;
    ELSIF letter IN ('b', 'B', 'h') THEN
      fields[2] := plruby.time_month_number(piece);
    ELSIF letter IN ('p', 'P') THEN
      meridian := CASE WHEN piece ~* '^p' THEN 12 ELSE 0 END;
    ELSIF letter IN ('z', 'Z') THEN
      fields[7:8] := plruby.time_zone_fields(piece);
    END IF;
  END LOOP;
  IF rest <> '' THEN
    RETURN NULL;
  ELSIF fields[1] IS NULL
    AND (fields[4] IS NULL OR COALESCE(fields[2], fields[3], fields[7]) IS NOT NULL)
      OR fields[2] IS NULL AND (fields[3] IS NOT NULL OR pattern COLLATE "C" ~ '%[aA]') THEN
    RETURN plruby.time_unreadable(s);
  END IF;
  fields[4] := COALESCE(fields[4] % 12 + meridian, fields[4]);
  RETURN fields;
END
$$;

CREATE OR REPLACE FUNCTION plruby.date_from_fields(fields numeric[]) RETURNS date
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  RETURN plruby.date_new(COALESCE(fields[1], 0)::bigint, COALESCE(fields[2], 1)::bigint,
    CASE WHEN fields[1] IS NULL THEN 0 ELSE COALESCE(fields[3], 1)::bigint END);
END
$$;

-- "zone" applies where the text names no offset. Of a repeated wall time, Time.parse takes the
-- second and Time.zone.parse the first.
CREATE OR REPLACE FUNCTION plruby.time_from_fields(fields numeric[], zone text, take_first boolean)
RETURNS timestamptz LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
  wall timestamp;
BEGIN
  -- Given an offset, Ruby rolls a date that does not exist in ways of its own.
  IF fields IS NULL
      OR fields[7] <> 0
        AND plruby.date_civil(fields[1]::bigint, fields[2]::bigint, fields[3]::bigint) IS NULL
        AND fields[3] > 28 THEN
    RETURN plruby.fail(fields[1], 'ArgumentError', 'invalid date or time');
  END IF;
  IF fields[1] IS NULL THEN
    wall := plruby.time_wall(pg_catalog.statement_timestamp(), zone);
    fields[1:3] := ARRAY[plruby.time_year(wall), plruby.time_part('month', wall),
      plruby.time_part('day', wall)];
  END IF;
  wall := plruby.time_civil(fields[1]::bigint, COALESCE(fields[2], 1)::bigint,
    COALESCE(fields[3], 1)::bigint,
    COALESCE(fields[4], 0)::bigint, COALESCE(fields[5], 0)::bigint, COALESCE(fields[6], 0));
  zone := COALESCE(plruby.time_fixed_zone(fields[7]::bigint), zone);
  RETURN CASE WHEN take_first THEN plruby.time_from_wall(wall, zone, NULL)
    ELSE plruby.time_instant(wall, zone) END;
END
$$;

-- Time.parse keeps the text's offset, unless the connection's zone has that offset at that time.
CREATE OR REPLACE FUNCTION plruby.time_zone_of_fields(fields numeric[]) RETURNS text
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN CASE
    WHEN fields[8] = 1 THEN 'UTC'
    WHEN fields[7] <> plruby.time_offset(plruby.time_from_fields(fields, NULL, false), NULL)
    THEN plruby.time_fixed_zone(fields[7]::bigint)
  END;
END
$$;
