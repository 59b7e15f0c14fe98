"""The `sql` blocks of each page run top to bottom, and `SELECT ...;  -- value` gives that value."""

import re
import subprocess
from pathlib import Path

import pytest

from plx_py.ir.errors import RUBY_CODES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return "".join(re.findall(r"^```sql\n(.*?)^```", page.read_text(), re.M | re.S))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_examples_run(new_database, page):
    stated = re.compile(r"^(SELECT .*;)  -- (.*)$", re.M)
    script = stated.sub(r"\\echo -n '=> '\n\1", examples(page))
    command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-d", new_database().name]
    run = subprocess.run(
        command, input=script, text=True, capture_output=True, cwd=ROOT, check=False
    )
    assert run.returncode == 0, run.stderr
    wanted = [value for _, value in stated.findall(examples(page))]
    assert re.findall(r"^=> (.*)$", run.stdout, re.M) == wanted


@pytest.mark.parametrize("page", PAGES, ids=lambda p: str(p.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_error_codes_are_the_same_everywhere(db):
    table = re.findall(r"\| ([\w:]+) \| (\w{5}) (?=\|)", (ROOT / "docs/language.md").read_text())
    assert {name: code for name, code in table if code[-1].isdigit()} == RUBY_CODES
    codes = db.column("SELECT plruby.errcode(unnest(%s::text[]))", list(RUBY_CODES))
    assert codes == list(RUBY_CODES.values())
