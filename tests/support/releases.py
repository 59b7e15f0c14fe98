"""What earlier releases made, from tests/platform/releases/."""

import json
import lzma
import os
import re
from dataclasses import dataclass
from pathlib import Path

from tests.support.database import Database
from tests.support.programs import dump, psql

_INDEX = re.compile(r"(?m)^CREATE (?:UNIQUE )?INDEX .*;\n")


@dataclass(frozen=True)
class Release:
    directory: Path

    def __str__(self):
        return self.directory.name

    def read(self, name):
        data = (self.directory / name).read_bytes()
        return (lzma.decompress(data) if name.endswith(".xz") else data).decode()

    def create_extension(self, db):
        """As after `plruby install` of the new code, and before the update."""
        shared = Path(db.value("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'"))
        draft = shared / "extension" / f".plruby-{os.getpid()}"
        draft.write_text(self.read("extension.sql.xz"), encoding="utf-8")
        draft.chmod(0o644)
        draft.replace(draft.with_name(f"plruby--{self}.sql"))
        db.execute(f"CREATE EXTENSION plruby VERSION '{self}'")

    def load_app(self, db):
        """With the code that the release compiled.

        The indexes come before the rows: from 17, 0.1.0's code cannot build one over them.
        """
        definitions, insert, rest = self.read("dump.sql").partition("INSERT INTO")
        indexes = "".join(_INDEX.findall(rest))
        rest = _INDEX.sub("", rest)
        psql(db.name, f"SET check_function_bodies = off;{definitions}{indexes}{insert}{rest}")

    def assert_app_works(self, db):
        """In a new connection, reading through the indexes and then writing to them."""
        with Database(dbname=db.name) as session, session.scratch():
            session.execute("SET LOCAL enable_seqscan = off")
            answers = session.value("SELECT to_jsonb(answers) FROM answers")
            assert answers == json.loads(self.read("answers.json"))
            assert session.error("INSERT INTO posts SELECT title, score FROM posts").sqlstate == (
                "23505"
            )


def restored(db, new_database):
    copy = new_database(extension=False)
    psql(copy.name, dump(db.name))
    return copy


RELEASES = [
    Release(path)
    for path in sorted((Path(__file__).parents[1] / "platform" / "releases").glob("*/"))
    if path.is_dir()
]
FIRST = RELEASES[0]
