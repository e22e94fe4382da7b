"""Runs other programs."""

import subprocess
from pathlib import Path


class Failure(Exception):
    """Ends one row of a table, and not the others."""


class CheckFailure(Failure):
    """Exit status 1, by which pleat reports a mismatch or a design that does not fit."""


def run(*command: object, folder: Path | None = None) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    except OSError as cause:
        raise Failure(f"cannot run {words[0]}: {cause.strerror}") from cause
    if done.returncode:
        kind = CheckFailure if done.returncode == 1 else Failure
        raise kind(f"`{Path(words[0]).name} {words[1]}` exited with {done.returncode}\n{done.stderr[-2000:].strip()}")
    return done.stdout
