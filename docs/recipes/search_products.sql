-- A search whose term, sort column and limit all come from a request.
CREATE TABLE products (name text NOT NULL, price numeric NOT NULL, created_at timestamptz DEFAULT now());

CREATE FUNCTION search_products(term text DEFAULT NULL, sort_by text DEFAULT NULL, max_rows text DEFAULT NULL)
RETURNS SETOF products LANGUAGE plruby STABLE AS $$
  SORTABLE = %w[name price created_at].freeze

  pattern = "%#{term&.gsub(/[\\%_]/) { |wildcard| "\\#{wildcard}" }}%"
  column = sort_by.presence_in(SORTABLE) || "name"
  limit = (max_rows.presence || "20").to_i.clamp(1, 100)

  return_query("SELECT * FROM products WHERE name ILIKE #{pattern} ORDER BY #{column}, name LIMIT #{limit}")
$$;
