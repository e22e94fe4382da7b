"""Keeps the results of slow steps under a digest of what they read."""

import functools
import hashlib
import json
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from driver.process import run


@functools.cache
def version(tool: str) -> str:
    return run(tool, "--version")


@dataclass
class Cache:
    folder: Path

    def get(self, settings: Iterable[str], files: Iterable[Path], compute: Callable[[], Any]) -> Any:
        """What `compute` gave for these settings and file contents. A failure is not kept."""
        contents = [(file.name, hashlib.sha256(file.read_bytes()).hexdigest()) for file in files]
        entry = self.folder / f"{hashlib.sha256(json.dumps([*settings, *contents]).encode()).hexdigest()}.json"
        if not entry.exists():
            text = json.dumps(compute())
            self.folder.mkdir(parents=True, exist_ok=True)
            # Renamed into place, so that an interrupted run leaves no half entry.
            with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as staged:
                staged.write(text)
            Path(staged.name).replace(entry)
        return json.loads(entry.read_text())
