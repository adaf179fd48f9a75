"""Checkpoints that are written whole or not at all."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.plugins import TorchCheckpointIO

from gnnq.errors import GnnqError, first_line
from gnnq.files import drafts

FORMAT = 2


def format_of(saved: dict[str, Any]) -> int:
    """That of a checkpoint or a live save. The first checkpoints named none."""
    if (found := saved.get("format", 1)) not in range(1, FORMAT + 1):
        raise GnnqError(f"This has format {found}, and gnnq reads up to {FORMAT}. Upgrade gnnq.")
    return int(found)


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning moves a checkpoint in from the temporary folder: across disks, not atomically."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        if "://" in str(path):
            super().save_checkpoint(checkpoint, path, storage_options)
            return
        with drafts([Path(path)]) as (file,):
            try:
                torch.save(checkpoint, file)
            except RuntimeError as error:  # torch's report of a write that failed
                raise OSError(
                    f"Cannot write {path}: {first_line(error.__context__ or error)}"
                ) from error

    def load_checkpoint(self, path: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            if Path(path).is_file():
                with zipfile.ZipFile(path) as archive:  # torch.load ignores the checksums
                    if archive.testzip() is not None:
                        raise zipfile.BadZipFile
            return super().load_checkpoint(path, *args, **kwargs)
        except (RuntimeError, EOFError, pickle.UnpicklingError, zipfile.BadZipFile) as error:
            raise GnnqError(f"{path} is damaged, or is not a gnnq checkpoint.") from error
