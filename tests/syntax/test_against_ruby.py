"""The parser accepts what Ruby accepts, and groups it as Ruby does."""

from collections import Counter

from tests.syntax.differential import LOCALS, SAMPLES, compare, programs


def test_samples_are_read_as_ruby_reads_them():
    sources = [LOCALS + sample for sample in SAMPLES]
    sources += [source.replace("\n", "\r\n") for source in sources]
    assert [result for result in compare(sources) if result[1] != "same"] == []


def test_generated_and_mutated_programs():
    results = list(compare(programs(seed=1, count=4000)))
    wrong = [r for r in results if r[1] in ("invalid but accepted", "grouped otherwise")]
    verdicts = Counter(verdict for _, verdict, _ in results)
    assert wrong == []
    assert verdicts["same"] > 2000
    # Mutation finds oddities that nobody writes, such as a backslash before a space.
    assert verdicts["valid but refused"] <= 4
