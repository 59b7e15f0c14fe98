-- JSON to and from text.

-- As JSON.generate writes it, or as `inspect` does.
CREATE OR REPLACE FUNCTION plruby.json_print(v jsonb, inspect boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  spaced CONSTANT pg_catalog.text COLLATE "C" := COALESCE(v::pg_catalog.text, 'null');
  pieces pg_catalog.text[];
BEGIN
  -- With no null to lose and no Float that Ruby spells otherwise, this only drops the spaces.
  IF NOT inspect AND spaced !~ E': null|\\.[0-9]+0(?![0-9])|[0-9.]{16}|0\\.0000' THEN
    RETURN pg_catalog.json_strip_nulls(spaced::pg_catalog.json);
  END IF;
  pieces := plruby.re_pieces(spaced, E'"(?:[^"\\\\]|\\\\.)*"|-?[0-9]+\\.[0-9]+', 'g');
  FOR i IN 1 .. pg_catalog.cardinality(pieces) LOOP
    pieces[i] := CASE
      WHEN i % 2 = 1 AND inspect
        THEN pg_catalog.replace(pg_catalog.replace(pieces[i] COLLATE "C", ': ', '=>'), 'null', 'nil')
      WHEN i % 2 = 1 THEN pg_catalog.replace(pieces[i] COLLATE "C", ' ', '')
      WHEN pg_catalog.ascii(pieces[i]) <> 34 THEN plruby.flo_to_s(pieces[i]::float)
      WHEN inspect THEN plruby.str_inspect(pieces[i]::pg_catalog.jsonb ->> 0)
      ELSE pieces[i] END;
  END LOOP;
  RETURN pg_catalog.array_to_string(pieces, '');
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_float_text(x float8) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.abs(x) < 'Infinity' THEN plruby.flo_to_s(x) ELSE plruby.json_of_float(x) ->> 0 END
$$;

-- JSON text without the space between its tokens.
CREATE OR REPLACE FUNCTION plruby.json_compact(s text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT pg_catalog.regexp_replace(s COLLATE "C", E'("(?:[^"\\\\]|\\\\.)*")|\\s+', E'\\1', 'g')
$$;

-- The text of a value, cut so that every second piece is a scalar or a key with its colon.
CREATE OR REPLACE FUNCTION plruby.json_tokens(v jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT plruby.re_pieces(v::pg_catalog.text, E'"(?:[^"\\\\]|\\\\.)*":?|[-.0-9a-z]+', 'g')
$$;

-- What `inspect` writes in Ruby 4.0, from what it writes in 3.1.
CREATE OR REPLACE FUNCTION plruby.json_spaced(shown text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  pieces pg_catalog.text[] := plruby.re_pieces(shown, E'"(?:[^"\\\\]|\\\\.)*"|=>', 'g');
BEGIN
  RETURN pg_catalog.array_to_string(pg_catalog.array_replace(pieces COLLATE "C", '=>', ' => '), '');
END
$$;

-- JSON text with its Floats as Ruby 4.0 writes them.
CREATE OR REPLACE FUNCTION plruby.json_short_floats(compact text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  pieces pg_catalog.text[] COLLATE "C";
BEGIN
  IF compact COLLATE "C" !~ '[0-9]e[-+]' THEN
    RETURN compact;
  END IF;
  pieces := plruby.re_pieces(compact, E'"(?:[^"\\\\]|\\\\.)*"|[0-9.]+e[-+][0-9]+', 'g');
  FOR i IN 2 .. pg_catalog.cardinality(pieces) BY 2 LOOP
    pieces[i] := CASE WHEN pg_catalog.ascii(pieces[i]) = 34 THEN pieces[i]
      WHEN pieces[i] ~ 'e-0' THEN pg_catalog.trim_scale(pieces[i]::numeric)::pg_catalog.text
      ELSE pg_catalog.replace(pieces[i], '.0e', 'e') END;
  END LOOP;
  RETURN pg_catalog.array_to_string(pieces, '');
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_pretty(compact text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN plruby.json_indented(compact, true);
END
$$;

-- JSON.pretty_generate, from what JSON.generate writes. Ruby 3.1 also `opens` an empty collection.
CREATE OR REPLACE FUNCTION plruby.json_indented(compact text, opens boolean) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  pieces pg_catalog.text[] := plruby.re_pieces(compact, E'"(?:[^"\\\\]|\\\\.)*"|\\[\\]|\\{\\}|[][{},:]', 'g');
  token pg_catalog.text COLLATE "C";
  margin pg_catalog.text := E'\n';
BEGIN
  FOR i IN 2 .. pg_catalog.cardinality(pieces) BY 2 LOOP
    token := pieces[i];
    IF token IN ('[', '{') THEN
      margin := margin || '  ';
    ELSIF token IN (']', '}') THEN
      margin := pg_catalog.left(margin, -2);
    END IF;
    pieces[i] := CASE WHEN token IN ('[', '{', ',') THEN token || margin
      WHEN token IN (']', '}') THEN margin || token
      WHEN token = ':' THEN ': '
      WHEN token = '[]' AND opens THEN E'[\n' || margin || ']'
      WHEN token = '{}' AND opens THEN '{' || margin || '}'
      ELSE token END;
  END LOOP;
  RETURN pg_catalog.array_to_string(pieces, '');
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_other_to_s(v jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 2 AS $$
BEGIN
  RETURN CASE plruby.json_class(v) WHEN 'NilClass' THEN ''
    WHEN 'Float' THEN plruby.flo_to_s(v::float)
    WHEN 'Array' THEN plruby.json_print(v, true) WHEN 'Hash' THEN plruby.json_print(v, true)
    ELSE v ->> 0 END;
END
$$;

CREATE OR REPLACE FUNCTION plruby.json_to_s(v jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE WHEN pg_catalog.jsonb_typeof(v) = 'string' OR plruby.json_is_int(v) THEN v ->> 0
    WHEN v IS NULL THEN '' ELSE plruby.json_other_to_s(v) END
$$;

CREATE OR REPLACE FUNCTION plruby.json_to_i(v jsonb) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE COALESCE(pg_catalog.jsonb_typeof(v), 'null')
    WHEN 'number' THEN pg_catalog.trunc(v::numeric)::bigint
    WHEN 'string' THEN plruby.str_to_i(v ->> 0)
    WHEN 'null' THEN 0
    ELSE plruby.json_undefined(v, 'to_i')::bigint END
$$;

CREATE OR REPLACE FUNCTION plruby.json_to_f(v jsonb) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT CASE COALESCE(pg_catalog.jsonb_typeof(v), 'null')
    WHEN 'number' THEN v::float
    WHEN 'string' THEN plruby.str_to_f(v ->> 0)
    WHEN 'null' THEN 0
    ELSE plruby.json_undefined(v, 'to_f')::float END
$$;

-- Array#join.
CREATE OR REPLACE FUNCTION plruby.json_join(items jsonb[], separator text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  texts pg_catalog.text[] := '{}';
  item pg_catalog.jsonb;
BEGIN
  FOREACH item IN ARRAY items LOOP
    texts := pg_catalog.array_append(texts, CASE WHEN pg_catalog.jsonb_typeof(item) = 'array'
      THEN plruby.json_join(plruby.json_items(item, 'join'), separator) ELSE plruby.json_to_s(item) END);
  END LOOP;
  RETURN pg_catalog.array_to_string(texts, separator);
END
$$;

-- The text, if it is JSON; else JSON::ParserError. A cast alone would raise the server's error.
CREATE OR REPLACE FUNCTION plruby.json_checked(s text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  outline pg_catalog.text COLLATE "C" := pg_catalog.translate(s, E'\001\002', '??');
  shorter pg_catalog.text COLLATE "C";
BEGIN
  -- Each string becomes \001 and each other value \002, from the inside out.
  IF outline = s THEN
    outline := pg_catalog.regexp_replace(outline,
      E'"(?:[^"\\\\\\x01-\\x1f]|\\\\[^u\\x01-\\x1f]|\\\\u[0-9a-fA-F]{4})*"|(/)/[^\\n]*\\n|(/)\\*(?:[^*]|\\*+[^*/])*\\*+/',
      E'\\1\\2\001', 'g');
    outline := pg_catalog.regexp_replace(pg_catalog.replace(outline, E'/\001', ' '),
      E'-?(?:0|[1-9][0-9]*)(?:\\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null', E'\002', 'g');
    outline := pg_catalog.translate(outline, E' \t\r\n', '');
    FOR depth IN 1 .. 100 LOOP
      shorter := pg_catalog.regexp_replace(outline,
        E'\\[(?:[\001\002](?:,[\001\002])*)?\\]|\\{(?:\001:[\001\002](?:,\001:[\001\002])*)?\\}', E'\002', 'g');
      EXIT WHEN shorter = outline;
      outline := shorter;
    END LOOP;
    IF outline IN (E'\001', E'\002') THEN
      RETURN s;
    END IF;
  END IF;
  RAISE EXCEPTION USING ERRCODE = 'RB011', MESSAGE = 'unexpected token at ''' || pg_catalog.left(s, 64) || '''';
END
$$;

-- JSON.parse. Ruby also takes comments and unknown escapes, and reads 1e3 as a Float.
CREATE OR REPLACE FUNCTION plruby.json_parse(s text) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
  pieces pg_catalog.text[];
BEGIN
  IF s COLLATE "C" !~ E'(?:^|[,:[\\s])-?[0-9.]+[eE]|/\\*|(?<!:)//|//[^"]*\\n|\\\\[^"\\\\/bfnrtu]' THEN
    RETURN NULLIF(s::pg_catalog.jsonb, 'null');
  END IF;
  pieces := plruby.re_pieces(plruby.json_checked(s),
    E'"(?:[^"\\\\]|\\\\.)*"|//[^\\n]*\\n|/\\*(?:[^*]|\\*+[^*/])*\\*+/|-?[0-9.]+[eE][-+]?[0-9]+', 'g');
  FOR i IN 2 .. pg_catalog.cardinality(pieces) BY 2 LOOP
    pieces[i] := CASE pg_catalog.ascii(pieces[i])
      WHEN 34 THEN pg_catalog.regexp_replace(pieces[i] COLLATE "C", E'(\\\\["\\\\/bfnrtu])|\\\\', E'\\1', 'g')
      WHEN 47 THEN ' '
      ELSE (pieces[i]::numeric + 0.0)::pg_catalog.text END;
  END LOOP;
  RETURN NULLIF(pg_catalog.array_to_string(pieces, '')::pg_catalog.jsonb, 'null');
END
$$;
