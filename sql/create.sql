-- The schema and the language. CREATE EXTENSION starts with this file, and no update runs it.

DO $$
BEGIN
  IF pg_catalog.getdatabaseencoding() = 'SQL_ASCII' THEN
    RAISE WARNING 'a SQL_ASCII database has bytes, where Ruby has characters'
      USING HINT = 'Use a UTF8 database if your text is not all ASCII.';
  END IF;
END
$$;

-- Exports may have made the schema. Nothing in it is adopted, since a plain user may have written
-- it: it is set aside here, and take_over.sql drops it.
DO $$
DECLARE
  owner regrole := (SELECT nspowner FROM pg_namespace WHERE nspname = 'plruby');
BEGIN
  IF owner IS NULL THEN
    RETURN;
  ELSIF NOT pg_has_role((SELECT extowner FROM pg_extension WHERE extname = 'plruby'), owner, 'USAGE') THEN
    RAISE duplicate_schema USING MESSAGE = format('schema "plruby" already exists, and belongs to %s', owner),
      HINT = 'Create the extension as that role or as a superuser, to replace its exported helpers.';
  END IF;
  ALTER SCHEMA plruby RENAME TO plruby_set_aside;
END
$$;

CREATE SCHEMA plruby;
GRANT USAGE ON SCHEMA plruby TO PUBLIC;
COMMENT ON SCHEMA plruby IS 'plruby''s tools, and the helpers that compiled code calls';

CREATE FUNCTION plruby.call_handler() RETURNS language_handler
LANGUAGE c AS 'MODULE_PATHNAME', 'plruby_call_handler';

CREATE FUNCTION plruby.inline_handler(internal) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_inline_handler';

CREATE FUNCTION plruby.validator(oid) RETURNS void
LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'plruby_validator';

CREATE TRUSTED LANGUAGE plruby
  HANDLER plruby.call_handler INLINE plruby.inline_handler VALIDATOR plruby.validator;

-- As with the server's own trusted languages, whoever creates the extension grants its use.
ALTER LANGUAGE plruby OWNER TO @extowner@;
COMMENT ON LANGUAGE plruby IS 'Ruby, compiled to plpgsql';
