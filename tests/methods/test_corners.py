"""Calls that longer runs of the differential test found, and that the quick run does not draw."""

from tests.support import gaps
from tests.support.compare import gaps_of

CORNERS = [
    ("n bigint, x float8", "n <=> x", (5, None)),
    ("doc jsonb", ":b <=> doc", ("12",)),
    ("doc jsonb", "doc.store(0, 7)", ([1],)),
    ("xs int[]", "xs.chain(nil).to_a", ([1],)),
    ("xs int[]", "(xs.each + nil).to_a", ([1],)),
]


def test_each_agrees_with_ruby_or_is_a_known_gap(db, rails):
    found = []
    for parameters, body, call in CORNERS:
        signature = f"({parameters}) RETURNS text"
        found += gaps_of(db, rails, signature, f"({body}).inspect", [call], body)
    gaps.expect("corners", found)


def test_a_symbol_has_no_order_with_json(agrees):
    agrees("(doc jsonb) RETURNS text", "[:b <=> doc, doc <=> :b].inspect", "b", "a", 1, None)
