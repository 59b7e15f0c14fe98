-- Identity functions through which compiled code reads columns. They vanish from the plan, and
-- stop resolving once a column's type no longer fits, where an assignment would convert silently.

CREATE OR REPLACE FUNCTION plruby.int8(bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT $1';

CREATE OR REPLACE FUNCTION plruby.numeric(numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT $1';

-- An integer would pass as a numeric, and then divide as no Integer does. It comes here instead.
CREATE OR REPLACE FUNCTION plruby.numeric(double precision) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = '42804',
    MESSAGE = 'a value that was numeric when this function was compiled now has another type',
    HINT = 'Run plruby.recompile on the function, or compile its script again.';
END
$$;

CREATE OR REPLACE FUNCTION plruby.text(text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT $1';

CREATE OR REPLACE FUNCTION plruby.bool(boolean) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT $1';

CREATE OR REPLACE FUNCTION plruby.jsonb(jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT $1';

-- For every other type: the second argument is a NULL of the type that CREATE saw.
CREATE OR REPLACE FUNCTION plruby.typed(anyelement, anyelement) RETURNS anyelement
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT $1';

-- A number that came from an untyped column, where an Integer is wanted.
CREATE OR REPLACE FUNCTION plruby.whole(value numeric) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE
    WHEN pg_catalog.scale(value) > 0 THEN plruby.fail(value, 'TypeError', 'a number with a fraction cannot be used as an Integer')
    ELSE value
  END::bigint
$$;
