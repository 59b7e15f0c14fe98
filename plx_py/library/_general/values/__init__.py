"""Ruby's own values, where they are shared, big or stepped through."""
