"""The catalog queries. Each takes text arguments and gives one JSON value, or no row.

They run under the user's search_path, so they qualify every name, operators included.
"""

_IS = "OPERATOR(pg_catalog.=)"
_OID = "$1::pg_catalog.oid"
_NAME = "$1::pg_catalog.name"

TYPE = f"""
SELECT pg_catalog.json_build_array(
  t.typname, pg_catalog.quote_ident(t.typname),
  CASE WHEN t.typnamespace {_IS} pg_catalog.pg_my_temp_schema() THEN 'pg_temp'
       ELSE t.typnamespace::pg_catalog.regnamespace::pg_catalog.text END,
  t.typtype,
  CASE WHEN t.typtype {_IS} 'r'
       THEN (SELECT r.rngsubtype FROM pg_catalog.pg_range r WHERE r.rngtypid {_IS} t.oid)
       WHEN t.typtype {_IS} 'm'
       THEN (SELECT r.rngtypid FROM pg_catalog.pg_range r WHERE r.rngmultitypid {_IS} t.oid)
       ELSE t.typbasetype END::bigint,
  (SELECT e.oid::bigint FROM pg_catalog.pg_type e
   WHERE e.oid {_IS} t.typelem AND e.typarray {_IS} t.oid),
  ARRAY(SELECT pg_catalog.json_build_array(a.attname, a.atttypid::bigint, a.atttypmod)
        FROM pg_catalog.pg_attribute a
        WHERE a.attrelid {_IS} t.typrelid
          AND a.attnum OPERATOR(pg_catalog.>) 0::smallint AND NOT a.attisdropped
        ORDER BY a.attnum),
  ARRAY(SELECT e.enumlabel FROM pg_catalog.pg_enum e
        WHERE e.enumtypid {_IS} t.oid ORDER BY e.enumsortorder))
FROM pg_catalog.pg_type t WHERE t.oid {_IS} {_OID}
"""

TYPE_OID = "SELECT $1::pg_catalog.text::pg_catalog.regtype::pg_catalog.oid::bigint"

ROW_TYPE_OID = f"""
SELECT c.reltype::bigint FROM pg_catalog.pg_class c
WHERE c.oid {_IS} (SELECT $1::pg_catalog.text::pg_catalog.regclass::pg_catalog.oid)
"""

FORMAT_TYPE = f"SELECT pg_catalog.to_json(pg_catalog.format_type({_OID}, $2::integer))"

COLUMN_TYPE = f"""
SELECT pg_catalog.json_build_array(a.atttypid::bigint, a.atttypmod)
FROM pg_catalog.pg_attribute a WHERE a.attrelid {_IS} {_OID} AND a.attnum {_IS} $2::smallint
"""

_ROUTINE = f"""pg_catalog.json_build_array(
  (SELECT n.nspname FROM pg_catalog.pg_namespace n WHERE n.oid {_IS} p.pronamespace),
  p.proname, p.prokind, p.prorettype::bigint, p.proretset, p.provolatile, p.pronargdefaults,
  COALESCE(p.proallargtypes, p.proargtypes::pg_catalog.oid[]), p.proargmodes, p.proargnames,
  EXISTS (SELECT FROM pg_catalog.unnest(p.proconfig) s
          WHERE pg_catalog.starts_with(s, 'TimeZone=')))"""

_IN_SCHEMA = f"""p.pronamespace {_IS}
  (SELECT n.oid FROM pg_catalog.pg_namespace n WHERE n.nspname {_IS} {_NAME})"""

ROUTINE = f"SELECT {_ROUTINE} FROM pg_catalog.pg_proc p WHERE p.oid {_IS} {_OID}"

VISIBLE_ROUTINES = f"""
SELECT pg_catalog.json_agg({_ROUTINE} ORDER BY p.oid) FROM pg_catalog.pg_proc p
WHERE p.proname {_IS} {_NAME} AND pg_catalog.pg_function_is_visible(p.oid)
"""

SCHEMA_ROUTINES = f"""
SELECT pg_catalog.json_agg({_ROUTINE} ORDER BY p.oid) FROM pg_catalog.pg_proc p
WHERE {_IN_SCHEMA} AND p.proname {_IS} $2::pg_catalog.name
"""

MISSING_HELPERS = f"""
SELECT pg_catalog.json_agg(h.name)
FROM pg_catalog.unnest(pg_catalog.string_to_array($1, ' ')) h(name)
WHERE NOT EXISTS (
  SELECT FROM pg_catalog.pg_proc p WHERE p.proname {_IS} h.name::pg_catalog.name
  AND p.pronamespace {_IS}
    (SELECT n.oid FROM pg_catalog.pg_namespace n WHERE n.nspname {_IS} 'plruby')
  OFFSET 0)
"""

VISIBLE_ROUTINE_NAMES = f"""
SELECT pg_catalog.json_agg(DISTINCT p.proname)
FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid {_IS} p.pronamespace
WHERE n.nspname {_IS} ANY (pg_catalog.current_schemas(true))
"""

SCHEMA_ROUTINE_NAMES = f"""
SELECT pg_catalog.json_agg(DISTINCT p.proname) FROM pg_catalog.pg_proc p WHERE {_IN_SCHEMA}
"""

EXPORTED_LIBRARY = "/* plruby library */"
"""Starts the body of what a library becomes on a server without the extension."""

LIBRARY = f"""
SELECT pg_catalog.json_build_array(
  n.nspname, p.oid::pg_catalog.regprocedure::pg_catalog.text, p.prosrc,
  pg_catalog.has_function_privilege(p.oid, 'EXECUTE')
    AND pg_catalog.has_schema_privilege(n.oid, 'USAGE'))
FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid {_IS} p.pronamespace
WHERE p.proname {_IS} $2::pg_catalog.name AND p.pronargs {_IS} 0::smallint
  AND CASE WHEN {_NAME} {_IS} '' THEN pg_catalog.pg_function_is_visible(p.oid)
           ELSE n.nspname {_IS} {_NAME} END
  AND (pg_catalog.starts_with(pg_catalog.ltrim(p.prosrc, E' \\r\\n'), '{EXPORTED_LIBRARY}')
       OR p.prorettype {_IS} (
         SELECT t.oid FROM pg_catalog.pg_type t WHERE t.typname {_IS} 'library'
         AND t.typnamespace {_IS} pg_catalog.to_regnamespace('plruby')::pg_catalog.oid))
"""

SCHEMA = f"SELECT 1 FROM pg_catalog.pg_namespace n WHERE n.nspname {_IS} {_NAME}"

TABLE = f"""
SELECT 1 FROM pg_catalog.pg_class c WHERE c.oid {_IS} pg_catalog.to_regclass($1)::pg_catalog.oid
AND c.relkind {_IS} ANY ('{{r,p,m}}')
"""

SEARCH_PATH = "SELECT pg_catalog.to_json(pg_catalog.current_schemas(false))"

TEMPORARY_SCHEMA = """
SELECT pg_catalog.to_json(pg_catalog.pg_my_temp_schema()::pg_catalog.regnamespace::pg_catalog.text)
"""
