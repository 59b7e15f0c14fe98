-- An endpoint: a content type and a body in, a status and a body out. It makes no request itself.
CREATE TABLE webhook_queue (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL,
  url text NOT NULL,
  trusted boolean NOT NULL DEFAULT false
);

CREATE FUNCTION register_webhook(content_type text, request text, OUT status int, OUT body jsonb)
LANGUAGE plruby AS $$
  HOSTS = %w[hooks.example.com api.example.com].freeze
  URL = %r{\A(?<scheme>[A-Za-z][A-Za-z0-9+.-]*)://(?<host>[A-Za-z0-9.-]+)(?<port>:\d+)?(?:[/?][!-\[\]-~]*)?\z}

  media_type = content_type.to_s.split(";").first.to_s.strip.downcase
  return 415, { error: "send application/json" } unless media_type == "application/json"

  params = JSON.parse(request.to_s) rescue nil
  return 400, { error: "the body must be a JSON object" } unless params.is_a?(Hash)

  missing = %w[name url].reject { |field| params[field].is_a?(String) && params[field].present? }
  return 400, { error: "missing #{missing.to_sentence}" } if missing.any?

  name, url = params["name"].strip, params["url"].strip
  parts = URL.match(url)
  return 400, { error: "the URL is malformed" } unless parts
  return 400, { error: "only https is allowed" } unless parts[:scheme].casecmp?("https")
  unless HOSTS.include?(parts[:host].downcase) && [nil, ":443"].include?(parts[:port])
    return 400, { error: "that host is not allowed" }
  end

  id = fetch_value("INSERT INTO webhook_queue (name, url) VALUES (#{name}, #{url}) RETURNING id")
  return 202, { id:, name:, url: }
$$;
