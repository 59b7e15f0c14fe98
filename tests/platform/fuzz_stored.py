"""Fuzz the stored form's reader and writer. It needs atheris, which the tests do not:

./dev run sh -c 'pip install atheris && python tests/platform/fuzz_stored.py -max_total_time=1200'
"""

import sys

import atheris

with atheris.instrument_imports(include=["plx_py"]):
    from plx_py.diagnostics import Diagnostic
    from plx_py.emit import stored

CODE = "BEGIN\nRETURN 1; END;"
VALID = stored.store("a\\b \n\nc\r\n'é'", CODE)


def reads_or_refuses(body):
    try:
        found = stored.read(body)
    except Diagnostic as refusal:
        assert 0 <= refusal.position <= len(body)
        return
    for position in {0, len(found.source) // 2, len(found.source)}:
        assert 0 <= found.locate(position) <= len(body)


def test_one_input(data):
    text = data[2:].decode(errors="ignore")
    form = stored.store(text, CODE)
    for variant in (form, form.replace("\n", "\r\n"), form.replace("\n", "\n\t  ")):
        found = stored.read(variant)
        assert found.source == text
        assert found.has_code(CODE)
    start, length = data[:2].ljust(2, b"\0")
    reads_or_refuses(text)
    reads_or_refuses(VALID[:start] + text + VALID[start + length :])


if __name__ == "__main__":
    atheris.Setup(sys.argv, test_one_input)
    atheris.Fuzz()
