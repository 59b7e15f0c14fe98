-- Dates and times. A "zone" is NULL for the connection's, 'UTC', a name from the time zone
-- database, or a fixed offset from time_fixed_zone. A "wall" is what a clock in that zone shows.

CREATE OR REPLACE FUNCTION plruby.time_wall(t timestamptz, zone text) RETURNS timestamp
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN zone IS NULL THEN t::timestamp ELSE t AT TIME ZONE zone END
$$;

CREATE OR REPLACE FUNCTION plruby.time_offset(t timestamptz, zone text) RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.date_part('epoch', plruby.time_wall(t, zone) - (t AT TIME ZONE 'UTC'))::bigint
$$;

-- When clocks go back, a wall time happens twice. Like Time.new, this takes the second.
CREATE OR REPLACE FUNCTION plruby.time_instant(wall timestamp, zone text) RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN zone IS NULL THEN wall::timestamp with time zone ELSE wall AT TIME ZONE zone END
$$;

-- ActiveSupport takes the first, unless the result derives from an "origin" with the second's
-- offset.
CREATE OR REPLACE FUNCTION plruby.time_from_wall(wall timestamp, zone text, origin timestamptz)
RETURNS timestamptz LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10 AS $$
DECLARE
  later timestamp with time zone := plruby.time_instant(wall, zone);
  earlier timestamp with time zone;
BEGIN
  IF plruby.time_wall(later - interval '24 hours', zone) <= wall - interval '24 hours' THEN
    RETURN later;
  END IF;
  earlier := later - interval '24 hours'
    + (wall - plruby.time_wall(later - interval '24 hours', zone));
  IF plruby.time_wall(earlier, zone) <> wall
      OR plruby.time_offset(origin, zone) = plruby.time_offset(later, zone) THEN
    RETURN later;
  END IF;
  RETURN earlier;
END
$$;

-- The server's zone specifications count westward.
CREATE OR REPLACE FUNCTION plruby.time_fixed_zone(seconds bigint) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF seconds NOT BETWEEN -86399 AND 86399 THEN
    RETURN plruby.fail(seconds, 'ArgumentError', 'argument out of range');
  END IF;
  RETURN '<fixed>' || CASE WHEN seconds > 0 THEN '-' ELSE '+' END
    || pg_catalog.to_char(pg_catalog.abs(seconds) * interval '1 second', 'HH24:MI:SS');
END
$$;

-- The zone argument of Time.new and getlocal: "+09:00" or "UTC".
CREATE OR REPLACE FUNCTION plruby.time_offset_zone(given text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  parts pg_catalog.text[] :=
    pg_catalog.regexp_match(given COLLATE "C", '^([+-])([0-9]{2})(?::?([0-5][0-9]))?$');
BEGIN
  IF given COLLATE "C" IN ('UTC', 'Z', '-00:00') THEN
    RETURN 'UTC';
  ELSIF parts IS NULL THEN
    RETURN plruby.fail(given, 'ArgumentError',
      '"+HH:MM", "-HH:MM" or "UTC" expected for utc_offset: ' || given);
  END IF;
  RETURN plruby.time_fixed_zone(
    (parts[1] || '60')::integer * (parts[2]::integer * 60 + COALESCE(parts[3]::integer, 0)));
END
$$;

-- Only the connection's zone can be asked for its abbreviation, so a named one borrows the setting.
CREATE OR REPLACE FUNCTION plruby.time_abbreviation(t timestamptz, zone text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
  saved pg_catalog.text := pg_catalog.current_setting('TimeZone');
  abbreviation pg_catalog.text;
BEGIN
  IF zone IS NULL THEN
    RETURN pg_catalog.to_char(t, 'TZ');
  ELSIF zone COLLATE "C" = 'UTC' THEN
    RETURN zone;
  ELSIF zone COLLATE "C" LIKE '<%' THEN
    RETURN NULL;
  END IF;
  PERFORM pg_catalog.set_config('TimeZone', zone, true);
  abbreviation := pg_catalog.to_char(t, 'TZ');
  PERFORM pg_catalog.set_config('TimeZone', saved, true);
  RETURN abbreviation;
END
$$;

-- Ruby has no infinite date or time, and Active Record reads one as Float::INFINITY.
CREATE OR REPLACE FUNCTION plruby.time_infinite(wall timestamp) RETURNS float8
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1 AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = '22003', HINT = 'Test it with finite? first.',
    MESSAGE = 'the date or time ' || wall || ' has no year, month, day or clock';
END
$$;

CREATE OR REPLACE FUNCTION plruby.time_part(field text, wall timestamp) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.floor(COALESCE(pg_catalog.date_part(field, wall), plruby.time_infinite(wall)))::bigint
$$;

-- Ruby has a year 0, which the server calls 1 BC.
CREATE OR REPLACE FUNCTION plruby.time_year(wall timestamp) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN NOT pg_catalog.isfinite(wall) THEN plruby.time_infinite(wall)
    ELSE pg_catalog.date_part('year', wall) END::bigint + (wall < '0001-01-01')::integer
$$;

CREATE OR REPLACE FUNCTION plruby.time_to_i(t timestamptz) RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.floor(EXTRACT(epoch FROM t))::bigint
$$;

-- Ruby divides a count of nanoseconds in floating point.
CREATE OR REPLACE FUNCTION plruby.time_between(later timestamptz, earlier timestamptz)
RETURNS float8
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 5 AS $$
DECLARE
  rough float := pg_catalog.date_part('epoch', later - earlier);
  seconds numeric;
BEGIN
  IF rough = pg_catalog.trunc(rough) AND pg_catalog.abs(rough) < 1e9::float THEN
    RETURN rough;
  END IF;
  seconds := EXTRACT(epoch FROM later - earlier);
  RETURN CASE WHEN seconds % 1 = 0 THEN seconds::float
    ELSE (seconds * 1000000000)::float / 1000000000 END;
END
$$;

-- Exact, where the server's own conversions pass through a Float. What is finer than a microsecond
-- is cut off, as it is when Ruby prints a Time.
CREATE OR REPLACE FUNCTION plruby.time_span(seconds numeric) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.div(seconds, 3600)::float * interval '1 hour'
    + pg_catalog.floor(seconds % 3600 * 1000000)::float * interval '1 microsecond'
$$;

CREATE OR REPLACE FUNCTION plruby.date_leap(year bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT year % 4 = 0 AND (year % 100 <> 0 OR year % 400 = 0)
$$;

-- NULL if there is no such date. A negative month or day counts from the end.
CREATE OR REPLACE FUNCTION plruby.date_civil(year bigint, month bigint, day bigint) RETURNS date
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  opening pg_catalog.date;
  days integer;
BEGIN
  IF month = 0 OR month NOT BETWEEN -12 AND 12 THEN
    RETURN NULL;
  END IF;
  opening := pg_catalog.make_date((year - (year < 1)::integer)::integer,
    ((month + 13) % 13)::integer, 1);
  days := (opening + interval '1 month')::pg_catalog.date - opening;
  IF day = 0 OR day NOT BETWEEN -days AND days THEN
    RETURN NULL;
  END IF;
  RETURN opening + (CASE WHEN day < 0 THEN days + day ELSE day - 1 END)::integer;
END
$$;

CREATE OR REPLACE FUNCTION plruby.date_new(year bigint, month bigint, day bigint) RETURNS date
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
DECLARE
  made pg_catalog.date;
BEGIN
  IF year BETWEEN 1 AND 9999 AND month BETWEEN 1 AND 12 AND day BETWEEN 1 AND 28 THEN
    RETURN pg_catalog.make_date(year::integer, month::integer, day::integer);
  END IF;
  made := plruby.date_civil(year, month, day);
  RETURN COALESCE(made, plruby.fail(made, 'Date::Error', 'invalid date'));
END
$$;

-- Time.new and its like, where February 30 runs on into March.
CREATE OR REPLACE FUNCTION plruby.time_civil(
  year bigint, month bigint, day bigint, hour bigint, minute bigint, second numeric
) RETURNS timestamp LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
BEGIN
  IF year BETWEEN 1 AND 9999 AND month BETWEEN 1 AND 12 AND day BETWEEN 1 AND 28 AND hour BETWEEN 0 AND 23
      AND minute BETWEEN 0 AND 59 AND second = 0 THEN
    RETURN pg_catalog.make_timestamp(year::integer, month::integer, day::integer, hour::integer, minute::integer, 0);
  END IF;
  IF month NOT BETWEEN 1 AND 12 OR day NOT BETWEEN 1 AND 31 OR hour NOT BETWEEN 0 AND 24
      OR minute NOT BETWEEN 0 AND 59 OR second < 0 OR second >= 61
      OR hour = 24 AND minute + second >= 1 THEN
    RETURN plruby.fail(NULL::timestamp, 'ArgumentError',
      CASE WHEN month BETWEEN 1 AND 12 THEN 'argument' ELSE 'mon' END || ' out of range');
  END IF;
  RETURN plruby.date_civil(year, month, 1) + (day::integer - 1)
    + plruby.time_span(hour * 3600 + minute * 60 + second);
END
$$;

-- The first day of the month, quarter or year.
CREATE OR REPLACE FUNCTION plruby.date_first(unit text, d date) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.date_trunc(unit, d::timestamp)::pg_catalog.date
$$;

CREATE OR REPLACE FUNCTION plruby.date_add_months(d date, months bigint) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (d + pg_catalog.make_interval(months => months::integer))::pg_catalog.date
$$;

CREATE OR REPLACE FUNCTION plruby.date_weekday(name text) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT COALESCE(
    pg_catalog.array_position(
      '{sunday,monday,tuesday,wednesday,thursday,friday,saturday}'::pg_catalog.text[],
        name COLLATE "C") - 1,
    plruby.fail(pg_catalog.length(name), 'KeyError', 'key not found: :' || name))::bigint
$$;

-- The number of days since the given weekday, where Sunday is 0.
CREATE OR REPLACE FUNCTION plruby.date_days_since(weekday bigint, d date) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT ((plruby.time_part('dow', d) - weekday + 7) % 7)::integer
$$;
