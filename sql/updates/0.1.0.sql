-- What an update from 0.1.0 does besides loading the helpers and plruby.sql again.

-- 0.1.0 left an IMMUTABLE function's callees to the search_path, which a restore empties. Here
-- `tidy(s)` becomes `public.tidy(s)` if only one schema has a `tidy`. Nothing is recompiled, since
-- an index may rest on exactly what the code gives.
DO $$
DECLARE
  -- A string, a comment, a dotted name or any other character, then the space after it.
  tokens text := $pattern$(?x)
    ( [Ee]'(?:[^'\\]|\\.|'')*' | '[^']*' | --[^\n]*
    | (?:(?:[\w$]|[^\x01-\x7f])+|(?:"[^"]*")+) (?:\ ?\.\ ?(?:(?:[\w$]|[^\x01-\x7f])+|(?:"[^"]*")+))* | . )
    (\s*)$pattern$;
  caller record;
  code text;
  unbound text;
BEGIN
  FOR caller IN
    SELECT p.oid, p.prosrc, p.proowner, p.pronamespace FROM pg_proc p
    WHERE p.prolang = (SELECT oid FROM pg_language WHERE lanname = 'plruby') AND p.provolatile = 'i'
      AND NOT EXISTS (SELECT FROM unnest(p.proconfig) setting WHERE setting LIKE 'search_path=%')
    ORDER BY p.proname, p.oid
  LOOP
    WITH token AS (
      SELECT n, m[1] AS word, m[2] AS gap, upper(lag(m[1]) OVER (ORDER BY n)) AS before,
             lead(m[1]) OVER (ORDER BY n) AS after
      FROM regexp_matches(caller.prosrc, tokens, 'g') WITH ORDINALITY AS found(m, n)
    ), call AS (
      SELECT n, min(callee.pronamespace::regnamespace::text) AS schema,
             count(DISTINCT callee.pronamespace) = 1
             -- Nobody gains a call from another's function by having taken a free name.
             AND bool_and(callee.pronamespace = caller.pronamespace
                          OR pg_has_role(callee.proowner, caller.proowner, 'USAGE'))
             -- `FROM t tidy(a)` and `WITH ..., tidy(a) AS (...)` only look like calls.
             AND bool_and(before !~ '^[[:alnum:]_")]' OR before IN (
                   'AND', 'BY', 'CASE', 'ELSE', 'ELSIF', 'FROM', 'IF', 'IN', 'JOIN', 'NEXT', 'NOT', 'ON',
                   'OR', 'PERFORM', 'RETURN', 'SELECT', 'THEN', 'WHEN', 'WHERE', 'WHILE'))
             AND caller.prosrc !~* ', ?[^ ()]+ ?[(][^()]*[)] ?AS ?(NOT |MATERIALIZED ?)*[(]' AS is_certain
      FROM token
      JOIN pg_proc callee ON callee.proname = CASE
        WHEN word ~ '^"[^"]+"$' THEN btrim(word, '"')
        WHEN lower(word) NOT IN (SELECT k.word FROM pg_get_keywords() k WHERE k.catcode <> 'U')
          THEN lower(word)
      END::name
      WHERE after = '(' AND before <> 'AS' AND callee.pronamespace <> 'plruby'::regnamespace
      GROUP BY n
      HAVING bool_or(callee.pronamespace <> 'pg_catalog'::regnamespace)
    )
    SELECT string_agg(CASE WHEN is_certain THEN schema || '.' ELSE '' END || word || gap, '' ORDER BY n),
           string_agg(DISTINCT word, ', ') FILTER (WHERE NOT is_certain)
    INTO code, unbound
    FROM token LEFT JOIN call USING (n);

    UPDATE pg_proc SET prosrc = code WHERE oid = caller.oid AND prosrc <> code;
    IF unbound IS NOT NULL THEN
      RAISE WARNING 'function % finds % through the search_path', caller.oid::regprocedure, unbound
        USING DETAIL = 'A restore has no search_path, and may fail to load a table or an index that uses it.',
          HINT = format('Run SELECT plruby.recompile(%L) under the application''s search_path.',
                        caller.oid::regprocedure);
    END IF;
  END LOOP;
END
$$;

-- 0.1.0 sent calls straight to plpgsql's handler.
CREATE OR REPLACE FUNCTION plruby.call_handler() RETURNS language_handler
LANGUAGE c AS 'MODULE_PATHNAME', 'plruby_call_handler';
