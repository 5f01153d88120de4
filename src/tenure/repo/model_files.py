"""The files of an embedding model, laid out as on the model hub."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""The first that is there is used."""
POOLING, PROMPTS = SETTINGS = ("1_Pooling/config.json", "config_sentence_transformers.json")

_SAMPLES, _SAMPLE_BYTES = 16, 4096
_ABANDONED = 24 * 3600


def weights_in(folder: Path) -> Path | None:
    return next((folder / name for name in WEIGHTS if os.path.isfile(folder / name)), None)


def is_complete(folder: Path) -> bool:
    return os.path.isfile(folder / TOKENIZER) and weights_in(folder) is not None


def settings_in(folder: Path, name: str) -> dict[str, Any]:
    return dict(json.loads((folder / name).read_bytes())) if os.path.isfile(folder / name) else {}


def identity(folder: Path) -> int:
    """The same for a copy of the model. It samples the files, since every search asks for it."""
    hashed = blake2b(digest_size=8)
    for path in (weights_in(folder), *(folder / name for name in (TOKENIZER, *SETTINGS))):
        if path and os.path.isfile(path):
            with path.open("rb", buffering=0) as file:
                size = file.seek(0, os.SEEK_END)
                hashed.update(b"%d" % size)
                for sample in range(_SAMPLES):
                    file.seek(size * sample // _SAMPLES)
                    hashed.update(file.read(_SAMPLE_BYTES))
    return int.from_bytes(hashed.digest(), signed=True)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the place of `folder`, unless another process was quicker."""
    import shutil
    import tempfile

    folder.parent.mkdir(parents=True, exist_ok=True)
    for left in folder.parent.glob(".partial-*"):  # by a process that was killed
        with suppress(OSError):
            if left.stat().st_mtime < time.time() - _ABANDONED:
                shutil.rmtree(left)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as holder:
        yield (filled := Path(holder, "model"))
        try:
            if not is_complete(folder):
                shutil.rmtree(folder, ignore_errors=True)
                filled.rename(folder)
        except OSError:
            if not is_complete(folder):
                raise
