-- Pattern source that comes at run time, as the server's pattern for whether and where it matches.
-- Only everyday syntax is taken; the rest raises.

CREATE OR REPLACE FUNCTION plruby.re_reject(source text, reason text) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  IF reason IS NOT NULL THEN
    RAISE EXCEPTION USING ERRCODE = 'RB013', MESSAGE = reason || ': /' || source || '/';
  END IF;
  RAISE EXCEPTION USING ERRCODE = '0A000',
    MESSAGE = 'this regexp syntax is not supported in a run-time value: ' || source,
    HINT = 'Pass the text through Regexp.escape, or write the pattern as a literal.';
END
$$;

-- The inside of a bracket for \d, \W and their like, or NULL.
CREATE OR REPLACE FUNCTION plruby.re_shorthand(token text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE token COLLATE "C"
    WHEN E'\\d' THEN '0-9' WHEN E'\\D' THEN E'\\u0001-/:-\\U0010FFFF'
    WHEN E'\\w' THEN '0-9A-Z_a-z' WHEN E'\\W' THEN E'\\u0001-/:-@\\[-\\^`{-\\U0010FFFF'
    WHEN E'\\s' THEN E'\\t-\\r ' WHEN E'\\S' THEN E'\\u0001-\\u0008\\u000E-\\u001F!-\\U0010FFFF'
    WHEN E'\\h' THEN '0-9A-Fa-f'
  END
$$;

-- The character that a token stands for, or NULL.
CREATE OR REPLACE FUNCTION plruby.re_literal(token text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.length(token) = 1 THEN token
    WHEN token COLLATE "C" ~ E'^\\\\(?:[tnrfv]|[^0-9A-Za-z])$'
      THEN pg_catalog.translate(pg_catalog.substr(token, 2), 'tnrfv', E'\t\n\r\f\013') END
$$;

CREATE OR REPLACE FUNCTION plruby.re_bracket(source text, fold boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  opening CONSTANT pg_catalog.text := pg_catalog.substring(source COLLATE "C", E'^\\[\\^?');
  tokens pg_catalog.text[] COLLATE "C" := plruby.re_column(plruby.re_pieces(
    pg_catalog.left(pg_catalog.substr(source, pg_catalog.length(opening) + 1), -1), E'\\\\.|.', 'g'), 0, 0);
  inside pg_catalog.text := '';
  i integer := 1;
  low integer;
  high integer;
  code integer;
BEGIN
  WHILE i <= pg_catalog.cardinality(tokens) LOOP
    IF plruby.re_shorthand(tokens[i]) IS NOT NULL THEN
      inside := inside || plruby.re_shorthand(tokens[i]);
    ELSE
      low := pg_catalog.ascii(plruby.re_literal(tokens[i]));
      i := i + CASE WHEN tokens[i + 1] = '-' AND tokens[i + 2] IS NOT NULL THEN 2 ELSE 0 END;
      high := pg_catalog.ascii(plruby.re_literal(tokens[i]));
      IF low + high IS NULL OR (fold AND high > 127) OR pg_catalog.strpos(source COLLATE "C", '&&') > 0 THEN
        RETURN plruby.re_reject(source, NULL);
      ELSIF high < low THEN
        RETURN plruby.re_reject(source, 'empty range in char class');
      END IF;
      inside := inside || plruby.re_char(low) || '-' || plruby.re_char(high);
      FOR letter IN GREATEST(low, 65) .. CASE WHEN fold THEN LEAST(high, 122) ELSE 0 END LOOP
        FOREACH code IN ARRAY plruby.re_cases(letter) LOOP
          inside := inside || plruby.re_char(code);
        END LOOP;
      END LOOP;
    END IF;
    i := i + 1;
  END LOOP;
  RETURN opening || inside || ']';
END
$$;

-- `alone` says that nothing stands beside the source; `flags` are among i, m and x.
CREATE OR REPLACE FUNCTION plruby.re_translate(source text, alone boolean, flags text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  word CONSTANT pg_catalog.text := '[' || plruby.re_class(plruby.re_word()) || ']';
  parts pg_catalog.text[] := '{}';
  -- The flags of each open group, with "<" inside a look-behind and "=" for any look-around.
  scopes pg_catalog.text[] COLLATE "C" := ARRAY[flags];
  depth integer := 1;
  -- What came last: 'start', 'atom', or 'other' for what the server would not repeat as Ruby does.
  last pg_catalog.text COLLATE "C" := 'start';
  token pg_catalog.text COLLATE "C";
  part pg_catalog.text;
BEGIN
  FOREACH token IN ARRAY plruby.re_column(plruby.re_pieces(source,
    E'\\\\.|\\[\\^?(?:\\\\.|[^][\\\\^])(?:\\\\.|[^][\\\\])*\\]|^\\(\\?[im]+\\)'
    || E'|\\(\\?(?:<?[=!]|[imx]*(?:-[imx]+)?:|<[A-Za-z_][0-9A-Za-z_]*>)?'
    || E'|(?:[*+?]|\\{[0-9]*,[0-9]+\\}|\\{[0-9]+,\\})\\??|\\{[0-9]+\\}|[A-Za-z]+(?![*+?{\\s])|.', 'g'), 0, 0)
  LOOP
    IF scopes[depth] ~ 'x' AND token ~ E'^[#\\s]' THEN
      CONTINUE WHEN token ~ E'[ \t\n\r\f]';
      part := NULL;
    ELSIF token ~ E'^(?:[*+?]|\\{.)' THEN
      IF last = 'start' THEN
        RETURN plruby.re_reject(source, CASE WHEN alone THEN 'target of repeat operator is not specified' END);
      END IF;
      part := CASE WHEN last = 'atom' AND scopes[depth] !~ '<' AND token !~ '[0-9]{4}|[3-9][0-9]{2}|2[6-9][0-9]|25[6-9]'
        THEN pg_catalog.regexp_replace(pg_catalog.replace(token, '{,', '{0,'), E'(.)\\?$', E'\\1') END;
      last := 'other';
    ELSIF token ~ E'^\\(.*\\)$' THEN
      scopes[1] := flags || token;
      part := CASE WHEN alone THEN '' END;
    ELSIF token ~ E'^\\(' THEN
      scopes[depth + 1] := pg_catalog.translate(scopes[depth] || CASE
        WHEN token ~ '<[=!]' THEN '<' WHEN token ~ ':' THEN pg_catalog.split_part(token, '-', 1) ELSE '' END,
        '=' || pg_catalog.split_part(token, '-', 2), '') || CASE WHEN token ~ '[=!]' THEN '=' ELSE '' END;
      depth := depth + 1;
      part := CASE WHEN token ~ '[=!]' THEN token WHEN token <> '(?' AND (alone OR token ~ ':') THEN '(?:' END;
      last := 'start';
    ELSIF token = ')' THEN
      IF depth = 1 THEN
        RETURN plruby.re_reject(source, CASE WHEN alone THEN 'unmatched close parenthesis' END);
      END IF;
      last := CASE WHEN scopes[depth] ~ '=' THEN 'other' ELSE 'atom' END;
      depth := depth - 1;
      part := token;
    ELSIF token = '|' THEN
      part := CASE WHEN alone OR depth > 1 THEN token END;
      last := 'start';
    ELSIF token = E'\\' OR (token = '[' AND source COLLATE "C" !~ E'\\[.+\\]') THEN
      RETURN plruby.re_reject(source, CASE WHEN alone THEN 'premature end of pattern' END);
    ELSE
      part := CASE token WHEN '^' THEN E'(?:^|(?<=\\n)(?=.))' WHEN '$' THEN E'(?![^\\n])'
        WHEN E'\\A' THEN '^' WHEN E'\\z' THEN '$' WHEN E'\\Z' THEN E'(?=\\n?$)'
        WHEN E'\\b' THEN pg_catalog.format('(?:(?<=%1$s)(?!%1$s)|(?<!%1$s)(?=%1$s))', word)
        WHEN E'\\B' THEN pg_catalog.format('(?:(?<=%1$s)(?=%1$s)|(?<!%1$s)(?!%1$s))', word) END;
      last := CASE WHEN part IS NULL THEN 'atom' ELSE 'other' END;
      part := COALESCE(part, '[' || plruby.re_shorthand(token) || ']', CASE
        WHEN token = '.' THEN CASE WHEN scopes[depth] ~ 'm' THEN '.' ELSE E'[^\\n]' END
        WHEN token ~ E'^\\[.' THEN plruby.re_bracket(token, scopes[depth] ~ 'i')
        WHEN token <> '[' AND (alone OR token <> '{') AND (token !~ E'^\\\\' OR plruby.re_literal(token) IS NOT NULL)
          THEN plruby.re_quote(ARRAY[COALESCE(plruby.re_literal(token), token)], scopes[depth] ~ 'i') END);
    END IF;
    parts := pg_catalog.array_append(parts, COALESCE(part, plruby.re_reject(source, NULL)));
  END LOOP;
  IF depth > 1 THEN
    RETURN plruby.re_reject(source, CASE WHEN alone THEN 'end pattern with unmatched parenthesis' END);
  END IF;
  RETURN '(?:' || pg_catalog.array_to_string(parts, '') || ')';
END
$$;

-- As re_translate, and quicker for text that is plain or escaped.
CREATE OR REPLACE FUNCTION plruby.re_source(source text, alone boolean, flags text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  IF source COLLATE "C" ~ E'^(?:[^[{()|*.\\\\?+^$#]|\\\\[^0-9A-Za-z])*$' THEN
    RETURN plruby.re_quote(plruby.re_words(source, false, flags COLLATE "C" ~ 'x'), flags COLLATE "C" ~ 'i');
  END IF;
  RETURN plruby.re_translate(source, alone, flags);
END
$$;
