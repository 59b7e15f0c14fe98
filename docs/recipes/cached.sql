-- A cache that computes each key once, however many connections ask at the same time.
CREATE TABLE cache_entries (key text PRIMARY KEY, value text);

-- `producer` names a function from text to text.
CREATE FUNCTION cached(key text, producer regproc) RETURNS text LANGUAGE plruby AS $$
  entry = fetch_one("SELECT value FROM cache_entries WHERE key = #{key}")
  return entry.value if entry

  # The first to insert the key computes it. The others wait here until that transaction ends.
  if perform("INSERT INTO cache_entries (key) VALUES (#{key}) ON CONFLICT DO NOTHING").zero?
    return fetch_value("SELECT value FROM cache_entries WHERE key = #{key}")
  end

  value = fetch_value("SELECT #{raw(producer.to_s)}(#{key})") #:: text
  perform("UPDATE cache_entries SET value = #{value} WHERE key = #{key}")
  value
$$;
