-- When bill number `periods` of a monthly subscription falls due.
CREATE FUNCTION next_billing_date(anchor timestamptz, periods int) RETURNS timestamptz
LANGUAGE plruby STABLE AS $$
  anchor.utc + periods.months
$$;
