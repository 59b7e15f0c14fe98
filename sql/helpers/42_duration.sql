-- Intervals as ActiveSupport's durations, whose month is a twelfth of 365.2425 days.

CREATE OR REPLACE FUNCTION plruby.time_duration_months(span interval) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (pg_catalog.date_part('year', span) * 12 + pg_catalog.date_part('month', span))::integer
$$;

-- The hours, minutes and seconds.
CREATE OR REPLACE FUNCTION plruby.time_duration_clock(span interval) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT span - pg_catalog.date_trunc('day', span)
$$;

CREATE OR REPLACE FUNCTION plruby.time_duration_seconds(span interval) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.trim_scale(EXTRACT(epoch FROM span - pg_catalog.date_trunc('month', span))
    + plruby.time_duration_months(span)::numeric * 2629746)
$$;

CREATE OR REPLACE FUNCTION plruby.time_whole_seconds(seconds numeric) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 5 AS $$
BEGIN
  IF seconds % 1 <> 0 THEN
    RAISE EXCEPTION USING ERRCODE = plruby.errcode('TypeError'),
      MESSAGE = 'this duration has a fraction of a second, but an Integer was expected here',
      HINT = 'Convert it with to_f or to_i first.';
  END IF;
  RETURN seconds;
END
$$;

-- A number of months, days and seconds, any of which may have a fraction.
CREATE OR REPLACE FUNCTION plruby.time_duration(months numeric, days numeric, seconds numeric)
RETURNS interval LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 10 AS $$
BEGIN
  IF months % 1 <> 0 THEN
    RAISE EXCEPTION USING ERRCODE = '0A000',
      MESSAGE = 'an interval cannot hold a fraction of a month',
      HINT = 'Count in days instead.';
  END IF;
  RETURN pg_catalog.make_interval(months => months::integer,
    days => pg_catalog.floor(days)::integer)
    + plruby.time_span(pg_catalog.round((days - pg_catalog.floor(days)) * 86400 + seconds, 6));
END
$$;

CREATE OR REPLACE FUNCTION plruby.time_duration_times(span interval, factor numeric)
RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.time_duration(plruby.time_duration_months(span) * factor,
    EXTRACT(day FROM span) * factor,
    EXTRACT(epoch FROM plruby.time_duration_clock(span)) * factor)
$$;

-- Months and days stay so where they divide evenly. Whole seconds over an Integer are floored.
CREATE OR REPLACE FUNCTION plruby.time_duration_over(span interval, divisor numeric,
  floored boolean)
RETURNS interval LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  months numeric := plruby.time_duration_months(span);
  days numeric := EXTRACT(day FROM span);
  seconds numeric := EXTRACT(epoch FROM plruby.time_duration_clock(span));
BEGIN
  IF months % divisor <> 0 OR days % divisor <> 0 THEN
    months := 0;
    days := 0;
    seconds := plruby.time_duration_seconds(span);
  END IF;
  RETURN plruby.time_duration(months / divisor, days / divisor,
    CASE WHEN floored AND seconds % 1 = 0 THEN plruby.dec_div(seconds, divisor)
      ELSE seconds / divisor END);
END
$$;

-- Months and then days move the calendar and keep the wall time; the rest is elapsed time.
CREATE OR REPLACE FUNCTION plruby.time_add(t timestamptz, zone text, span interval)
RETURNS timestamptz LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10 AS $$
DECLARE
  calendar interval := pg_catalog.date_trunc('day', span);
BEGIN
  RETURN plruby.time_from_wall(plruby.time_wall(t, zone) + calendar, zone, t) + (span - calendar);
END
$$;

CREATE OR REPLACE FUNCTION plruby.date_add(d date, span interval) RETURNS date
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 5 AS $$
BEGIN
  IF plruby.time_duration_clock(span) <> interval '0' THEN
    RAISE EXCEPTION USING ERRCODE = plruby.errcode('TypeError'),
      MESSAGE = 'a Date plus hours, minutes or seconds is a Time, but a Date was expected here',
      HINT = 'Write date.to_time + duration.';
  END IF;
  RETURN d + span;
END
$$;
