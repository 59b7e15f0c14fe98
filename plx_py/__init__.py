"""plruby: a typed compiler from Ruby to plpgsql."""
