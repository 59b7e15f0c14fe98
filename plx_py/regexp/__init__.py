"""Ruby's regular expressions: parsed once, then run by the server's engine or by our matcher."""
