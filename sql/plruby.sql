-- The functions that only the extension has. CREATE EXTENSION and every update run this file,
-- after the helpers, so each statement must be one that can run again.

CREATE OR REPLACE FUNCTION plruby.source(f regprocedure) RETURNS text
LANGUAGE c STRICT STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'plruby_source';
COMMENT ON FUNCTION plruby.source(regprocedure) IS 'the Ruby of a function';

CREATE OR REPLACE FUNCTION plruby.explain(f regprocedure) RETURNS text
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_explain';
COMMENT ON FUNCTION plruby.explain(regprocedure) IS 'the plpgsql that a function compiles to';

CREATE OR REPLACE FUNCTION plruby.recompile(f regprocedure) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_recompile';
COMMENT ON FUNCTION plruby.recompile(regprocedure) IS 'compile a function again';

CREATE OR REPLACE FUNCTION plruby.is_current(f regprocedure) RETURNS boolean
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_is_current';
COMMENT ON FUNCTION plruby.is_current(regprocedure) IS
  'whether a function still compiles to its stored code';

-- A function that is not overloaded may be named without its argument types.
CREATE OR REPLACE FUNCTION plruby.routine(f text) RETURNS regprocedure
LANGUAGE sql STRICT STABLE PARALLEL SAFE
RETURN CASE WHEN f COLLATE "C" ~ '[)][[:space:]]*$' THEN f::regprocedure
            ELSE f::regproc::regprocedure END;

CREATE OR REPLACE FUNCTION plruby.source(f text) RETURNS text
LANGUAGE sql STRICT STABLE PARALLEL SAFE RETURN plruby.source(plruby.routine(f));

CREATE OR REPLACE FUNCTION plruby.explain(f text) RETURNS text
LANGUAGE sql STRICT RETURN plruby.explain(plruby.routine(f));

CREATE OR REPLACE FUNCTION plruby.recompile(f text) RETURNS void
LANGUAGE sql STRICT RETURN plruby.recompile(plruby.routine(f));

-- It has no SET clause because the functions must compile under the caller's search_path.
CREATE OR REPLACE FUNCTION plruby.check()
RETURNS TABLE (function regprocedure, status text, message text, hint text)
LANGUAGE plpgsql AS $$
BEGIN
  FOR function IN
    SELECT p.oid
    FROM pg_catalog.pg_proc p
    JOIN pg_catalog.pg_language l ON l.oid OPERATOR(pg_catalog.=) p.prolang
    WHERE l.lanname OPERATOR(pg_catalog.=) 'plruby'
      AND pg_catalog.pg_has_role(p.proowner, 'USAGE')
      AND NOT pg_catalog.pg_is_other_temp_schema(p.pronamespace)
    ORDER BY p.proname, p.oid
  LOOP
    BEGIN
      CONTINUE WHEN plruby.is_current(function);
      status := 'stale';
      message := 'it now compiles to other code';
      hint := pg_catalog.format('Run SELECT plruby.recompile(%L).', function);
    EXCEPTION
      WHEN system_error OR insufficient_resources OR transaction_rollback OR lock_not_available THEN
        RAISE;
      WHEN OTHERS THEN
        status := 'broken';
        GET STACKED DIAGNOSTICS message = MESSAGE_TEXT, hint = PG_EXCEPTION_HINT;
    END;
    RETURN NEXT;
  END LOOP;
END
$$;
COMMENT ON FUNCTION plruby.check() IS
  'your functions that would now compile differently, or not at all';
