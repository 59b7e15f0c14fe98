-- The language, and the functions that inspect and renew its definitions.
-- The extension's script is this file followed by helpers/*.sql.

\echo Use "CREATE EXTENSION plruby" to load this file. \quit

DO $$
BEGIN
  IF pg_catalog.getdatabaseencoding() = 'SQL_ASCII' THEN
    RAISE WARNING 'a SQL_ASCII database has bytes, where Ruby has characters'
      USING HINT = 'Use a UTF8 database if your text is not all ASCII.';
  END IF;
END
$$;

CREATE SCHEMA plruby;
GRANT USAGE ON SCHEMA plruby TO PUBLIC;
COMMENT ON SCHEMA plruby IS 'plruby''s tools, and the helpers that compiled code calls';

-- Calls go straight to plpgsql. The language needs a handler of its own name all the same:
-- pg_upgrade cannot recreate a language whose handler is in pg_catalog.
CREATE FUNCTION plruby.call_handler() RETURNS language_handler
LANGUAGE c AS '$libdir/plpgsql', 'plpgsql_call_handler';

CREATE FUNCTION plruby.inline_handler(internal) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_inline_handler';

CREATE FUNCTION plruby.validator(oid) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_validator';

CREATE TRUSTED LANGUAGE plruby
  HANDLER plruby.call_handler INLINE plruby.inline_handler VALIDATOR plruby.validator;

-- As with the server's own trusted languages, whoever creates the extension grants its use.
ALTER LANGUAGE plruby OWNER TO @extowner@;
COMMENT ON LANGUAGE plruby IS 'Ruby, compiled to plpgsql';

CREATE FUNCTION plruby.source(f regprocedure) RETURNS text
LANGUAGE c STRICT STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'plruby_source';
COMMENT ON FUNCTION plruby.source(regprocedure) IS 'the Ruby of a function';

CREATE FUNCTION plruby.explain(f regprocedure) RETURNS text
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_explain';
COMMENT ON FUNCTION plruby.explain(regprocedure) IS 'the plpgsql that a function compiles to';

CREATE FUNCTION plruby.recompile(f regprocedure) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_recompile';
COMMENT ON FUNCTION plruby.recompile(regprocedure) IS 'compile a function again';

CREATE FUNCTION plruby.is_current(f regprocedure) RETURNS boolean
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_is_current';
COMMENT ON FUNCTION plruby.is_current(regprocedure) IS
  'whether a function still compiles to its stored code';

-- A function that is not overloaded may be named without its argument types.
CREATE FUNCTION plruby.routine(f text) RETURNS regprocedure
LANGUAGE sql STRICT STABLE PARALLEL SAFE
RETURN CASE WHEN f COLLATE "C" ~ '[)][[:space:]]*$' THEN f::regprocedure
            ELSE f::regproc::regprocedure END;

CREATE FUNCTION plruby.source(f text) RETURNS text
LANGUAGE sql STRICT STABLE PARALLEL SAFE RETURN plruby.source(plruby.routine(f));

CREATE FUNCTION plruby.explain(f text) RETURNS text
LANGUAGE sql STRICT RETURN plruby.explain(plruby.routine(f));

CREATE FUNCTION plruby.recompile(f text) RETURNS void
LANGUAGE sql STRICT RETURN plruby.recompile(plruby.routine(f));

-- It has no SET clause because the functions must compile under the caller's search_path.
CREATE FUNCTION plruby.check()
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
