CREATE FUNCTION tidy(s text) RETURNS text IMMUTABLE LANGUAGE plruby AS $$ s.squish $$;
CREATE FUNCTION slug(s text) RETURNS text IMMUTABLE LANGUAGE plruby AS $$
  tidy(s).downcase.tr(" ", "-").sub("tidy(", "")
$$;
CREATE FUNCTION initial(s text) RETURNS text IMMUTABLE LANGUAGE plruby AS $$
  fetch_value("SELECT upper(left(TIDY(#{s}), 1))")
$$;
CREATE FUNCTION bucket(n int) RETURNS bigint IMMUTABLE LANGUAGE plruby AS $$ n / -3 $$;
CREATE FUNCTION pages(items int[]) RETURNS text IMMUTABLE LANGUAGE plruby AS $$
  items.each_slice(2).to_a.inspect
$$;
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plruby AS $$
  NEW.note = "#{NEW.score + 1}:\n#{NEW.score / 2.0}"
  NEW
$$;

CREATE TABLE posts (title text, score int, note text, slug text GENERATED ALWAYS AS (slug(title)) STORED);
CREATE TRIGGER stamp BEFORE INSERT ON posts FOR EACH ROW EXECUTE FUNCTION stamp();
CREATE UNIQUE INDEX posts_bucket ON posts (bucket(score));
CREATE INDEX posts_pages ON posts (pages(ARRAY[score, 1, 2]));
CREATE INDEX posts_initial ON posts (initial(title));
INSERT INTO posts VALUES (' hello  World', 7), ('Bye', -8);

CREATE FUNCTION total() RETURNS bigint STABLE LANGUAGE plruby AS $$
  query("SELECT score FROM posts").sum { |post| post.score * 2 }
$$;

CREATE VIEW answers AS SELECT
  (SELECT json_agg(posts ORDER BY score) FROM posts) AS posts,
  (SELECT title FROM posts WHERE bucket(score) = -3) AS by_bucket,
  (SELECT title FROM posts WHERE initial(title) = 'B') AS by_initial,
  slug(' A  b '), pages('{1,2,3}'), total();
