"""regress/README.md is an index of the pg_regress tests."""

import re

from tests.support.regress import SUITE


def test_it_names_each_file_once():
    linked = re.findall(r"^\| \[\w+\]\(sql/(.*?)\) \| \S", (SUITE / "README.md").read_text(), re.M)
    assert sorted(linked) == sorted(path.name for path in SUITE.glob("sql/*.sql"))
