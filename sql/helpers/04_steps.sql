-- How many values Ruby's Float#step yields.
CREATE OR REPLACE FUNCTION plruby.flo_steps(first float8, last float8, step float8, exclusive boolean)
RETURNS float8 LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  span double precision := (last - first) / step;
  slack double precision;
  whole double precision;
BEGIN
  IF pg_catalog.abs(step) = 'Infinity' THEN
    RETURN CASE WHEN step > 0 THEN first <= last ELSE first >= last END::integer;
  ELSIF span = 'NaN' THEN
    RETURN 0;
  END IF;
  slack := LEAST(0.5, (pg_catalog.abs(first) + pg_catalog.abs(last) + pg_catalog.abs(last - first))
                      / pg_catalog.abs(step) * 2.220446049250313e-16::double precision);
  IF NOT exclusive THEN
    RETURN CASE WHEN span < 0 THEN 0 ELSE pg_catalog.floor(span + slack) + 1 END;
  ELSIF span <= 0 THEN
    RETURN 0;
  END IF;
  whole := CASE WHEN span < 1 THEN 0 ELSE pg_catalog.floor(span - slack) END + 1;
  IF (first < last AND whole * step + first < last) OR (first > last AND whole * step + first > last) THEN
    RETURN whole + 1;
  END IF;
  RETURN whole;
END
$$;
