from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import click

from pagewitness.core.errors import BadInput, did_you_mean

_BY_SUFFIX = {".py": "python", ".ts": "typescript"}


@click.command("export")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--language", type=click.Choice(list(_BY_SUFFIX.values())), help="Default: by --out, else python.")
@click.option("--out", type=click.Path(path_type=Path, dir_okay=False), help="The test's file. Default: print it.")
@click.option("--overwrite", is_flag=True, help="Replace a file that is there.")
def command(file: Path, language: str | None, out: Path | None, overwrite: bool) -> None:
    """Write a check as a Playwright test, in Python or TypeScript."""
    from pagewitness.checks.export.playwright_test import export_check
    from pagewitness.checks.format.loader import Loader, find_files
    from pagewitness.checks.format.lock import read_lock
    from pagewitness.core.files import write_atomically
    from pagewitness.core.settings import load_settings

    if find_files([file]) != [file]:
        raise BadInput(f"{file} is a folder.", hint="Export one check at a time.")
    if out and out.exists() and not overwrite:
        raise BadInput(f"{out} exists.", hint="Choose another name, or pass --overwrite.")
    if out and out.suffix and not language and out.suffix.lower() not in _BY_SUFFIX:
        raise BadInput(f"{out} is neither Python nor TypeScript.", hint="End it in .py or .ts, or pass --language.")
    settings = load_settings()

    def variable_of(secret: str) -> str:
        if secret not in settings.secrets:
            raise BadInput(f"There is no secret `{secret}` in the settings.{did_you_mean(secret, settings.secrets)}")
        return settings.secrets[secret].env

    check = Loader().load(file)
    check = replace(check, allow=(*settings.allow, *check.allow, *(check.login.allow if check.login else ())))
    language = language or _BY_SUFFIX.get(out.suffix.lower() if out else "", "python")
    folder = out.absolute().parent if out else Path.cwd()
    text = export_check(check, read_lock(file), language, folder, variable_of)
    if out:
        write_atomically(out, text)
    click.echo(f"Wrote {out}" if out else text.rstrip("\n"))
