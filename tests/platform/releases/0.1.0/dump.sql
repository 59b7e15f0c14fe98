
CREATE EXTENSION IF NOT EXISTS plruby WITH SCHEMA pg_catalog;

COMMENT ON EXTENSION plruby IS 'Ruby functions, compiled to plpgsql';

CREATE FUNCTION public.bucket(n integer) RETURNS bigint
    LANGUAGE plruby IMMUTABLE
    AS $$/* plruby 1 crc32:5c420811 */ BEGIN RETURN plruby.int_div(COALESCE(n, plruby.nil_error(n, '/')), -3);
END
-- Ruby source:
--\  n / -3\s
$$;

CREATE FUNCTION public.initial(s text) RETURNS text
    LANGUAGE plruby IMMUTABLE
    AS $_$/* plruby 1 crc32:2f0aaac8 */ #variable_conflict use_column <<self>> DECLARE s ALIAS FOR $1; row record; BEGIN
  SELECT upper(left(TIDY(self.s), 1)) INTO row; RETURN plruby.text(row.upper);
END
-- Ruby source:
--|
--|   fetch_value("SELECT upper(left(TIDY(#{s}), 1))")
--|
$_$;

CREATE FUNCTION public.pages(items integer[]) RETURNS text
    LANGUAGE plruby IMMUTABLE
    AS $$/* plruby 1 crc32:66aca9e1 */ DECLARE i bigint; out pg_catalog.text[]; group_ integer[]; item plruby.int4_list1; out_2 pg_catalog.text[]; item_2 integer; BEGIN IF pg_catalog.array_lower(items, 1) <> 1 OR pg_catalog.array_ndims(items) > 1 THEN items := plruby.list(items); END IF;
  IF items IS NULL THEN RAISE EXCEPTION USING MESSAGE = 'undefined method `each_slice'' for nil:NilClass', ERRCODE = '22004'; END IF; i := 0; out := '{}'; WHILE i < pg_catalog.cardinality(items) LOOP group_ := '{}'; WHILE i < pg_catalog.cardinality(items) AND pg_catalog.cardinality(group_) < 2 LOOP group_ := pg_catalog.array_append(group_, items[i::integer + 1]); i := i + 1; END LOOP; item := ROW(group_)::plruby.int4_list1; out_2 := '{}'; FOREACH item_2 IN ARRAY item.v LOOP out_2 := pg_catalog.array_append(out_2, COALESCE(item_2::pg_catalog.text, 'nil')); END LOOP; out := pg_catalog.array_append(out, '[' || pg_catalog.array_to_string(out_2, ', ') || ']'); END LOOP; RETURN '[' || pg_catalog.array_to_string(out, ', ') || ']';
END
-- Ruby source:
--|
--|   items.each_slice(2).to_a.inspect
--|
$$;

CREATE FUNCTION public.slug(s text) RETURNS text
    LANGUAGE plruby IMMUTABLE
    AS $$/* plruby 1 crc32:164e07f8 */ DECLARE tmp pg_catalog.text; tmp_2 pg_catalog.text; BEGIN
  tmp := plruby.text(tidy(s)); tmp_2 := plruby.str_downcase(COALESCE(tmp, plruby.nil_error(tmp, 'downcase'))); RETURN pg_catalog.regexp_replace(plruby.str_tr(tmp_2, ' ', '-') COLLATE "C", E'tidy\\(', '');
END
-- Ruby source:
--|
--|   tidy(s).downcase.tr(" ", "-").sub("tidy(", "")
--|
$$;

CREATE FUNCTION public.stamp() RETURNS trigger
    LANGUAGE plruby
    AS $$/* plruby 1 crc32:bdd324ae */ DECLARE tmp pg_catalog.text; BEGIN
  IF NEW IS NOT DISTINCT FROM NULL THEN RAISE EXCEPTION USING MESSAGE = 'undefined method `score'' for nil:NilClass', ERRCODE = '22004'; END IF; tmp := plruby.any_to_s(plruby.any_add(COALESCE(plruby.any_value(NEW.score), plruby.nil_error(plruby.any_value(NEW.score), '+')), 1::bigint)) || E':\n' || plruby.any_to_s(plruby.any_div(COALESCE(plruby.any_value(NEW.score), plruby.nil_error(plruby.any_value(NEW.score), '/')), 2.0::double precision)); IF NEW IS NOT DISTINCT FROM NULL THEN RAISE EXCEPTION USING MESSAGE = 'undefined method `note='' for nil:NilClass', ERRCODE = '22004'; END IF; NEW.note := tmp;
  RETURN NEW;
END
-- Ruby source:
--|
--|   NEW.note = "#{NEW.score + 1}:\n#{NEW.score / 2.0}"
--|   NEW
--|
$$;

CREATE FUNCTION public.tidy(s text) RETURNS text
    LANGUAGE plruby IMMUTABLE
    AS $$/* plruby 1 crc32:231a3058 */ BEGIN RETURN plruby.str_squish(COALESCE(s, plruby.nil_error(s, 'squish')));
END
-- Ruby source:
--\  s.squish\s
$$;

CREATE FUNCTION public.total() RETURNS bigint
    LANGUAGE plruby STABLE
    AS $$/* plruby 1 crc32:ce98bbcf */ #variable_conflict use_column DECLARE total bigint; BEGIN
  SELECT plruby.int_total(COALESCE(plruby.int8(_row.score), plruby.nil_error(plruby.int8(_row.score), '*')) * 2) FROM (SELECT score FROM posts) AS _row INTO total; RETURN total;
END
-- Ruby source:
--|
--|   query("SELECT score FROM posts").sum { |post| post.score * 2 }
--|
$$;

CREATE TABLE public.posts (
    title text,
    score integer,
    note text,
    slug text GENERATED ALWAYS AS (public.slug(title)) STORED
);

CREATE VIEW public.answers AS
 SELECT ( SELECT json_agg(posts.* ORDER BY posts.score) AS json_agg
           FROM public.posts) AS posts,
    ( SELECT posts.title
           FROM public.posts
          WHERE (public.bucket(posts.score) = '-3'::integer)) AS by_bucket,
    ( SELECT posts.title
           FROM public.posts
          WHERE (public.initial(posts.title) = 'B'::text)) AS by_initial,
    public.slug(' A  b '::text) AS slug,
    public.pages('{1,2,3}'::integer[]) AS pages,
    public.total() AS total;

INSERT INTO public.posts VALUES (' hello  World', 7, '8:
3.5', DEFAULT);
INSERT INTO public.posts VALUES ('Bye', -8, '-7:
-4.0', DEFAULT);

CREATE UNIQUE INDEX posts_bucket ON public.posts USING btree (public.bucket(score));

CREATE INDEX posts_initial ON public.posts USING btree (public.initial(title));

CREATE INDEX posts_pages ON public.posts USING btree (public.pages(ARRAY[score, 1, 2]));

CREATE TRIGGER stamp BEFORE INSERT ON public.posts FOR EACH ROW EXECUTE FUNCTION public.stamp();

