"""Starting MinerU's own command, and telling which PDF of a batch it failed on."""

import os
import re
import signal
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from schemas.errors import MedkgError
from schemas.pdfs import MineruSettings

FAILED = "MinerU failed"
_VERSION = re.compile(r"\d+\.\d+[\w.]*")
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_FIRST_VERSION = 4
# MinerU needs none of our keys, nor our Python's paths.
_OURS = ("MEDKG", "AWS_", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")


def mineru_version(settings: MineruSettings) -> str:
    try:
        fault, said = _run([settings.command, "--version"], settings.start_seconds)
    except OSError as error:
        raise MedkgError(
            f"MinerU cannot be started as {settings.command!r} ({error.strerror}). Install mineru in an environment of "
            "its own and set pdf.mineru.command to its mineru-kit"
        ) from None
    version = _VERSION.search(said.rpartition("MinerU version")[2])
    if fault or not version or int(version[0].partition(".")[0]) < _FIRST_VERSION:
        raise MedkgError(
            f"`{settings.command} --version` does not name MinerU {_FIRST_VERSION} or later: "
            f"{_last_words(said) or fault}. `med mineru-import` takes the output of older versions"
        )
    return version[0]


def parse_all(pdfs: list[tuple[bytes, int]], settings: MineruSettings, ocr: str) -> Iterator[bytes | str]:
    """For each PDF and its number of pages, in order: MinerU's zip file, or why there is none.

    MinerU stops at its first failure. That PDF is then tried at the head of a new start, and blamed if it fails there.
    """
    with tempfile.TemporaryDirectory(prefix="medkg-mineru-") as scratch:
        files = [Path(scratch, f"{number:05}.pdf") for number in range(len(pdfs))]
        for file, (content, _) in zip(files, pdfs, strict=True):
            file.write_bytes(content)
        done = 0
        while done < len(files):
            folder, first = Path(scratch, f"out-{done}"), done
            folder.mkdir()
            options = ["-o", str(folder), "--format", "zip", "--tier", settings.tier, "--ocr-mode", ocr]
            seconds = settings.start_seconds + settings.seconds_per_page * sum(pages for _, pages in pdfs[done:])
            fault, said = _run([settings.command, "parse", *map(str, files[done:]), *options], seconds)
            while done < len(files) and zipfile.is_zipfile(result := folder / f"{files[done].stem}.zip"):
                yield result.read_bytes()
                done += 1
            if done == first:
                words = _last_words(said.replace(str(files[done]), "the PDF"))
                yield f"{FAILED}: it {fault or 'wrote nothing'}" + (f": {words}" if words else "")
                done += 1


def _run(command: list[str], seconds: int) -> tuple[str | None, str]:
    """What went wrong, if anything, and the end of what it printed."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, start_new_session=True
        )
        try:
            code = process.wait(seconds)
            fault = None if not code else f"exited {code}" if code > 0 else f"was killed ({signal.strsignal(-code)})"
        except subprocess.TimeoutExpired:
            fault = f"did not finish in {seconds} s, which pdf.mineru.seconds_per_page raises"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # its workers would hold on to the GPU
            process.wait()
        log.seek(max(0, log.seek(0, os.SEEK_END) - 4000))
        return fault, _COLOURS.sub("", log.read().decode(errors="replace"))


def _last_words(said: str) -> str:
    return " ".join(" ".join(said.strip().splitlines()[-3:]).split())[-300:]
