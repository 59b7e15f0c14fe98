-- From an error's CONTEXT to the Ruby, the innermost place first. With the extension the CONTEXT names
-- it. Without, it names a line of plpgsql, and the last "-- [place]" above that line does.
CREATE OR REPLACE FUNCTION plruby.locate(context text) RETURNS SETOF text
LANGUAGE sql STABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
  SELECT place FROM (
    SELECT frame.n, COALESCE(substring(frame.line FROM '^Ruby (.*)'), (
      SELECT (SELECT split_part(substring(rtrim(code.line, chr(13)) || ' ' FROM '[[](.*)'), '] ', 1)
              FROM unnest(string_to_array(p.prosrc, chr(10))) WITH ORDINALITY code(line, n)
              WHERE code.n < found[4]::bigint AND code.line ~ '^ *-- [[]' ORDER BY code.n DESC LIMIT 1)
      FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
      WHERE l.lanname = 'plpgsql' AND quote_ident(p.proname) = found[2]
        AND (found[1] IS NULL OR p.pronamespace::regnamespace::text = found[1])
        AND regexp_replace(replace(oidvectortypes(p.proargtypes), ', ', ','), '[^,.]+[.]', '', 'g')
            = regexp_replace(found[3], '[^,.]+[.]', '', 'g')
      ORDER BY p.oid LIMIT 1)) AS place
    FROM unnest(string_to_array(context COLLATE "C", chr(10))) WITH ORDINALITY frame(line, n)
    LEFT JOIN regexp_match(frame.line,
      ' (?:("[^"]*"|[^ ".]+)[.])?("[^"]*"|[^ ".(]+)[(](.*)[)][^0-9]*([0-9]{1,9})(?![0-9])') found ON strpos(frame.line, 'PL/pgSQL') > 0
  ) places WHERE place IS NOT NULL ORDER BY n
$$;
