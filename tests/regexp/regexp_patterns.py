"""Random patterns and subjects over a small alphabet, so that matches are common."""

LETTERS = "aaabbbcc  \n1.éSsßK_😀-"
ATOMS = r"""
    a a a a b b b c c \x20 1 é S s k . ss ab abc \w \W \d \s \S \h \n \. \R \u00e9 \x61
    [ab] [^a] [a-c] [^\n] [\w-] [^\W\d] [a-z&&[^b]] [é-ü] \p{L} \P{Ll}
    [[:alpha:]] [[:upper:]] [[:^space:]] [[:punct:]]
"""
ASSERTIONS = r"^ $ \A \z \Z \b \B (?<=a) (?<!b) (?<=ab|c) (?<![a-c].) (?<=^|\s)"
QUANTIFIERS = "* * + + + ? ? *? +? ?? {2} {1,2} {,2} {2,} {1,3}? {2}? *+ ++ ?+"
OPENINGS = ["(", "(", "(", "(", "(?:", "(?:", "(?:", "(?=", "(?!", "(?>", "(?i:", "(?m:", "(?-i:"]


def _item(rng, depth):
    roll = rng.random()
    if roll < 0.12:
        return rng.choice(ASSERTIONS.split())
    if roll < 0.14:
        return rng.choice([r"\1", r"\1", r"\2", "(?i)", r"\G", "(?(1)a|b)"])
    if roll < 0.42 and depth:
        opening = rng.choice(OPENINGS)
        atom = f"{opening}{_alternatives(rng, depth - 1)})"
        if opening in ("(?=", "(?!"):
            return atom
    else:
        atom = rng.choice(ATOMS.split())
    return atom + rng.choice(QUANTIFIERS.split()) * (rng.random() < 0.45)


def _alternatives(rng, depth):
    return "|".join(
        "".join(_item(rng, depth) for _ in range(rng.choice([1, 1, 2, 2, 3, 4])))
        for _ in range(rng.choice([1, 1, 1, 2, 2, 3]))
    )


def pattern(rng):
    """Its source and its flags."""
    return _alternatives(rng, rng.choice([0, 1, 1, 2])), rng.choice(["", "", "", "", "i", "m"])


def subject(rng):
    letters = rng.choice([LETTERS, LETTERS, "ab", "abc", "ab \n"])
    return "".join(rng.choices(letters, k=rng.randrange(11)))
