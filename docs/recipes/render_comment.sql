-- A comment as HTML, with **bold** and [label](url).
CREATE FUNCTION render_comment(comment text) RETURNS text
LANGUAGE plruby IMMUTABLE AS $$
  ENTITIES = { "&" => "&amp;", "<" => "&lt;", ">" => "&gt;", '"' => "&quot;", "'" => "&#39;" }

  comment
    .gsub(/[&<>"']/, ENTITIES)
    .gsub(/\[([^\]]*)\]\(([^)]*)\)/) do
      label, url = $1, $2
      next label unless url.match?(/\A(?:https?:\/\/|mailto:)\S+\z/i)

      # No star is left in the attribute for the next step to take as bold.
      %(<a href="#{url.gsub("*", "%2A")}">#{label}</a>)
    end
    .gsub(/\*\*(.+?)\*\*/, '<strong>\1</strong>')
$$;
