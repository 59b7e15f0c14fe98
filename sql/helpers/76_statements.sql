-- Dynamic SQL, joined from `pieces` with a constant for each item between them. An item is a
-- String ('s' in `kinds`), an Array of them ('a'), JSON ('j') or the text of a bytea ('b'). Where
-- its spelling depends on the type that its place wants, the server is asked for that. `types` are
-- those of $1, $2 and so on.
CREATE OR REPLACE FUNCTION plruby.sql_text(pieces text[], items jsonb[], kinds text, types text[])
RETURNS text LANGUAGE plpgsql VOLATILE AS $$
DECLARE
  given CONSTANT integer := pg_catalog.cardinality(types);
  whole pg_catalog.text := pieces[1];
  probe pg_catalog.text;
  title pg_catalog.text;
  wanted pg_catalog.regtype[];
  class pg_catalog.text;
  item pg_catalog.jsonb;
  kind pg_catalog.text;
  spelling pg_catalog.text;
BEGIN
  FOR i IN 1 .. pg_catalog.cardinality(items) LOOP
    item := items[i];
    kind := pg_catalog.substr(kinds, i, 1);
    spelling := item #>> '{}';
    IF kind = 'a' THEN
      spelling := plruby.any_texts(item);
    END IF;
    IF pg_catalog.strpos(spelling COLLATE "C", E'\\') > 0
        OR kind <> 's' AND pg_catalog.jsonb_typeof(item) IN ('string', 'array', 'object') THEN
      IF wanted IS NULL THEN
        probe := pieces[1];
        FOR n IN 1 .. pg_catalog.cardinality(items) LOOP
          probe := probe || '$' || given + n || pieces[n + 1];
        END LOOP;
        title := 'plruby_' || pg_catalog.md5(pg_catalog.gen_random_uuid()::pg_catalog.text);
        EXECUTE pg_catalog.format('PREPARE %s(%s) AS %s', title,
          pg_catalog.array_to_string(types || '{unknown}', ', '), probe);
        wanted := ARRAY(SELECT pg_catalog.unnest(p.parameter_types)
          FROM pg_catalog.pg_prepared_statements p WHERE p.name = title);
        EXECUTE 'DEALLOCATE ' || title;
      END IF;
      class := plruby.type_class(wanted[given + i]);
      IF class = 'JSON' AND kind <> 's' THEN
        spelling := item;
      ELSIF class = 'Array' AND kind = 'j' THEN
        spelling := plruby.any_texts(item);
      ELSIF class = 'Hash' AND pg_catalog.jsonb_typeof(item) = 'object' THEN
        spelling := plruby.hstore_text(item);
      ELSIF class = 'Bytes' AND kind <> 'b' THEN
        spelling := plruby.any_spelled(spelling, NULL::pg_catalog.bytea);
      END IF;
    END IF;
    whole := whole || pg_catalog.quote_nullable(spelling) || pieces[i + 1];
  END LOOP;
  RETURN whole;
END
$$;
