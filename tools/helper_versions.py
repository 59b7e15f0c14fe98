"""Record the helpers' versions after a change to sql/helpers/: python tools/helper_versions.py

It needs the checkout's environment, as in `./dev run python tools/helper_versions.py`.
"""

from plx_py.deploy import files, helpers

HEADER = """\
# Each helper function's version, and the checksum of its statements in helpers/.
# Written by tools/helper_versions.py. In a conflict keep the higher version, and run it again.
"""

lines = [f"{name} {number} {checksum}\n" for name, (number, checksum) in helpers.versions().items()]
(files.SQL / files.HELPER_VERSIONS).write_text(HEADER + "".join(lines), encoding="ascii")
