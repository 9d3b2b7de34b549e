"""A chunk stage that does to its worker what a document's title says. It imports little, as workers import it."""

import ctypes
import os
import signal
import time

from jobs.chunk import CHUNK
from schemas.documents import Document


def title(batch, version):
    return batch.stored.one(Document, version).title


def misbehave(batch, version):
    match title(batch, version):
        case "segfault":
            ctypes.string_at(0)
        case "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        case "allocation":
            bytearray(1 << 60)
        case "hang":
            ctypes.PyDLL(None).sleep(600)  # holding the interpreter's lock, as a runaway regular expression does
        case "slow":
            for _ in range(5):
                time.sleep(0.4)
                batch.alive()
        case "unlucky" if not (mark := batch.home.folder / "was killed").exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
    return {}


def process(batch):
    if any(title(batch, version) == "unseen" for version in batch.versions):
        os.abort()
    batch.each(lambda version: misbehave(batch, version))
    return CHUNK.process(batch)


POISONED = CHUNK._replace(process=process)
