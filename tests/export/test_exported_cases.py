"""Every case passes from its export alone, so no helper that it needs is left behind."""

import pytest

from plx_py.export.databases import Scratch
from plx_py.export.files import File
from plx_py.export.routines import IN_SQL
from plx_py.export.translate import Translation
from tests.support.database import definition
from tests.test_cases import CASES, call_check, run_check


@pytest.mark.parametrize("name", sorted({case.id.partition("-")[0] for case in CASES}))
@pytest.mark.parametrize("inline", [False, True])
def test_cases_on_a_bare_server(name, inline, new_database, subtests):
    scratch = Scratch(new_database(extension=False).connection)
    bare = new_database(extension=False)
    for (case,), _, title in CASES:
        if case.get("refusal") or case.get("needs_extension") or not title.startswith(name):
            continue
        script = f"{case.get('setup', '')};\n{definition(case['signature'], case['body'])}"
        with (
            subtests.test(title),
            scratch.connection.transaction(force_rollback=True),
            bare.scratch(),
        ):
            translation = Translation(scratch, lambda file, position: None, inline=inline)
            output = translation.run((), [File(title, script)])
            assert [each.report() for each in translation.problems if each.is_error] == []
            if inline and IN_SQL not in output:
                continue
            bare.execute(output)
            calls = (call_check(bare, *call) for call in case.get("calls", []))
            for check in (*case.get("check", []), *calls):
                run_check(bare, check)
