"""SQL scripts with Ruby in them, rewritten for servers that do not have the extension."""
