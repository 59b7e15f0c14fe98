-- Aggregates for loops that the optimiser turns into one query.

-- Adds in 64 bits and in the order of the rows, so it overflows exactly where the loop would.
CREATE OR REPLACE AGGREGATE plruby.int_total(bigint) (
  SFUNC = pg_catalog.int8pl, STYPE = bigint, INITCOND = '0', PARALLEL = SAFE
);
