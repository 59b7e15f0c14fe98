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

DO $$ BEGIN
  IF pg_catalog.to_regtype('plruby.library') IS NULL THEN
    CREATE DOMAIN plruby.library AS pg_catalog.text;
  END IF;
END $$;
COMMENT ON DOMAIN plruby.library IS 'what a function returns whose Ruby is for others to require';

-- The notes of plx_py/linking/functions.py. The Ruby's lines start otherwise, so it cannot forge one.
CREATE OR REPLACE FUNCTION plruby.libraries(f regprocedure) RETURNS TABLE (library text, checksum text)
LANGUAGE sql STRICT STABLE PARALLEL SAFE
BEGIN ATOMIC
  SELECT DISTINCT note[1]::json #>> '{}', note[2]
  FROM pg_proc, regexp_matches(
    prosrc COLLATE "C", '^[ \t]*-- Library ".*" is (".*") crc32:([0-9a-f]{8})\r*$', 'gn') note
  WHERE oid = f;
END;
COMMENT ON FUNCTION plruby.libraries(regprocedure) IS 'the libraries that a function was linked with';

-- The validator calls this when it has stored a library. Being a superuser is not owning: another's
-- function would then run code that its owner has never seen.
CREATE OR REPLACE FUNCTION plruby.outdated_users(f regprocedure) RETURNS SETOF regprocedure
LANGUAGE sql STRICT STABLE
BEGIN ATOMIC
  SELECT p.oid::regprocedure
  FROM pg_proc own JOIN pg_namespace n ON n.oid = own.pronamespace
  JOIN pg_proc p ON p.prolang = own.prolang AND strpos(p.prosrc, '-- Library "') > 0
  JOIN pg_roles me ON me.rolname = CURRENT_USER
  WHERE own.oid = f AND NOT pg_is_other_temp_schema(p.pronamespace)
    AND (p.proowner = me.oid OR (NOT me.rolsuper AND pg_has_role(p.proowner, 'USAGE')))
    AND EXISTS (SELECT FROM plruby.libraries(p.oid) l
                WHERE l.library = n.nspname || '/' || own.proname
                  AND l.checksum <> substring(own.prosrc FROM 'crc32:([0-9a-f]{8})'))
  ORDER BY p.prorettype = own.prorettype, p.proname, p.oid;
END;

CREATE OR REPLACE FUNCTION plruby.relink(f regprocedure) RETURNS void
LANGUAGE plpgsql STRICT AS $$
DECLARE
  caller pg_catalog.regprocedure;
  before pg_catalog.json;
  unseen pg_catalog.text;
  said record;
BEGIN
  FOR caller IN SELECT plruby.outdated_users(f) LOOP
    before := (SELECT pg_catalog.json_object_agg(library, checksum) FROM plruby.libraries(caller));
    BEGIN
      PERFORM plruby.recompile(caller);
    EXCEPTION WHEN OTHERS THEN
      SELECT ''::pg_catalog.text AS detail, ''::pg_catalog.text AS hint INTO said;
      GET STACKED DIAGNOSTICS said.detail = PG_EXCEPTION_DETAIL, said.hint = PG_EXCEPTION_HINT;
      RAISE USING ERRCODE = SQLSTATE,
        MESSAGE = pg_catalog.format('%s would no longer compile: %s', caller, SQLERRM),
        DETAIL = COALESCE(NULLIF(said.detail, ''), 'It requires this library.'),
        HINT = COALESCE(NULLIF(said.hint, ''), 'Change that function first.');
    END;
    -- Recompiling also takes in what others have changed meanwhile.
    SELECT l.library INTO unseen
    FROM plruby.libraries(caller) l, pg_catalog.pg_proc p, pg_catalog.pg_namespace n, pg_catalog.pg_proc c
    WHERE n.oid OPERATOR(pg_catalog.=) p.pronamespace AND c.oid OPERATOR(pg_catalog.=) caller::pg_catalog.oid
      AND l.library OPERATOR(pg_catalog.=) pg_catalog.concat(n.nspname, '/', p.proname)
      AND p.oid OPERATOR(pg_catalog.<>) f::pg_catalog.oid AND p.proowner OPERATOR(pg_catalog.<>) c.proowner
      AND l.checksum OPERATOR(pg_catalog.<>) pg_catalog.json_extract_path_text(before, l.library);
    IF FOUND THEN
      RAISE object_not_in_prerequisite_state USING
        MESSAGE = pg_catalog.format('%s also requires %s, which another role has changed', caller, unseen),
        HINT = pg_catalog.format('Read that change, and run SELECT plruby.recompile(%L) first.', caller);
    END IF;
  END LOOP;
END
$$;
