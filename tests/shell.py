"""A new terminal's commands. They run in this process, for speed."""

import json
from functools import cache

from typer import testing
from typer.testing import CliRunner

from appliance.cli.main import app

# Otherwise each call builds every command afresh, which takes longer than running one.
testing._get_command = cache(testing._get_command)


class Shell:
    def __init__(self, folder, zone="America/New_York"):
        self.folder, self.home = folder, folder / "home"
        self("init", "--timezone", zone)

    def __call__(self, *words, status=0, **options):
        words = [*map(str, words), "--home", str(self.home)]
        done = CliRunner().invoke(app, words, catch_exceptions=False, **options)
        assert done.exit_code == status, done.output
        return done

    def lines(self, *words):
        return [json.loads(line) for line in self(*words).stdout.splitlines()]

    def people(self, column="name"):
        return {x["id"]: x[column] for x in self.lines("people", "list", "--format", "json")}

    def load(self, text, *options):
        (self.folder / "people.csv").write_text(text)
        return self("people", "import", self.folder / "people.csv", *options).stderr
