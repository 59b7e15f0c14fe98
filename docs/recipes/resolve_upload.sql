-- The path at which to save an upload, inside base_dir. It works on text, and reads no file.
CREATE FUNCTION resolve_upload(base_dir text, filename text) RETURNS text
LANGUAGE plruby IMMUTABLE AS $$
  raise ArgumentError, "the name must be relative" if filename.start_with?("/")
  raise ArgumentError, "the name has a forbidden character" if filename.match?(/[[:cntrl:]\\]/)

  parts = filename.split("/").each_with_object([]) do |part, kept|
    case part
    when "", "." then next
    when ".." then kept.pop or raise ArgumentError, "the name leaves the folder"
    else kept << part
    end
  end
  raise ArgumentError, "the name is empty" if parts.empty?

  [base_dir.sub(%r{/+\z}, ""), *parts].join("/")
$$;
