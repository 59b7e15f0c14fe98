-- Drops the schema that create.sql set aside, now that the extension has a twin of each exported
-- helper in it. Exported code calls helpers by name, and so goes on with the twins.

DO $$
DECLARE
  aside oid := to_regnamespace('plruby_set_aside');
  stamp text := '@version_pattern@';
  routines text;
  types text;
  newer text;
  obstacles text;
  caller record;
BEGIN
  IF aside IS NULL THEN
    RETURN;
  END IF;

  SELECT string_agg(theirs.oid::regprocedure::text, ', '),
         min(theirs.proname) FILTER (
           WHERE substring(theirs.prosrc, stamp)::numeric > substring(ours.prosrc, stamp)::numeric)
  INTO routines, newer
  FROM pg_proc theirs
  JOIN pg_proc ours ON ours.proname = theirs.proname AND ours.pronamespace = 'plruby'::regnamespace
  WHERE theirs.pronamespace = aside AND ours.probin IS NULL
    AND replace(oidvectortypes(theirs.proargtypes), 'plruby_set_aside.', 'plruby.')
        = oidvectortypes(ours.proargtypes);
  IF newer IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state
      USING MESSAGE = format('the exported helper plruby.%s is newer than this plruby', newer),
        HINT = 'Install the release of plruby that wrote the export, or a later one.';
  END IF;

  SELECT string_agg(theirs.oid::regtype::text, ', ') INTO types
  FROM pg_type theirs
  JOIN pg_type ours ON ours.typname = theirs.typname AND ours.typnamespace = 'plruby'::regnamespace
  WHERE theirs.typnamespace = aside AND theirs.typarray <> 0;

  BEGIN
    EXECUTE concat('DROP ROUTINE ' || routines || ';', 'DROP TYPE ' || types || ';',
                   'DROP SCHEMA plruby_set_aside');
  EXCEPTION WHEN dependent_objects_still_exist THEN
    GET STACKED DIAGNOSTICS obstacles = PG_EXCEPTION_DETAIL;
    RAISE duplicate_schema
      USING MESSAGE = 'schema "plruby" already exists, and cannot be replaced by the extension''s',
        DETAIL = replace(obstacles, 'plruby_set_aside', 'plruby'),
        HINT = 'Move or drop these objects first. If a newer plruby exported them, install that.';
  END;

  -- Open connections have compiled the callers with the old types. Any ALTER makes them start over.
  FOR caller IN
    SELECT oid::regprocedure AS name, prosecdef FROM pg_proc
    WHERE prolang = (SELECT oid FROM pg_language WHERE lanname = 'plpgsql')
      AND pronamespace <> 'plruby'::regnamespace AND strpos(prosrc, 'plruby.') > 0
  LOOP
    EXECUTE format('ALTER ROUTINE %s SECURITY %s', caller.name,
                   CASE WHEN caller.prosecdef THEN 'DEFINER' ELSE 'INVOKER' END);
  END LOOP;
END
$$;
