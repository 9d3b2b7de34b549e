"""Runs PDFium in a process of its own. It is native code, and a bad file can crash it, hang it or fill the memory."""

import os
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from schemas.errors import BadInputError
from schemas.pdfs import PdfSettings

Request = TypeVar("Request")
Reply = TypeVar("Reply")
_REFUSED = 3  # an exit code; the reason is on stdout


def run_apart(module: str, request: object, reply: type[Reply], settings: PdfSettings) -> Reply:
    """`module`, when run, must call `serve`."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", module, str(settings.page_seconds), str(settings.memory_mb)],
        input=msgspec.msgpack.encode(request),
        capture_output=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread would reserve memory
    )
    if done.returncode == 0:
        return msgspec.msgpack.decode(done.stdout, type=reply)
    if done.returncode == _REFUSED:
        raise BadInputError(done.stdout.decode())
    if done.returncode == -signal.SIGALRM:
        raise BadInputError(f"too slow: one page took over {settings.page_seconds} s; raise pdf.page_seconds")
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    if done.returncode < 0 or "MemoryError" in said:
        raise BadInputError(
            f"crashed the PDF reader: {said or signal.strsignal(-done.returncode)}; the file is damaged, "
            f"or needs more than pdf.memory_mb, {settings.memory_mb}"
        )
    raise BadInputError(f"fault in medkg: {said}; please report it with this PDF")


def serve(request: type[Request], answer: Callable[[Request, Callable[[], object]], object]) -> None:
    """`answer` is also given a function that restarts the clock, to call for each page."""
    seconds, megabytes = map(int, sys.argv[1:])
    with suppress(ValueError):  # a lower limit is in force
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the document
    asked = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=request)
    signal.alarm(seconds)  # it has no handler, and so ends the process even within native code
    try:
        sys.stdout.buffer.write(msgspec.msgpack.encode(answer(asked, lambda: signal.alarm(seconds))))
    except BadInputError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(_REFUSED)


def open_pdf(content: bytes) -> Any:
    import pypdfium2 as pdfium

    try:
        return pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise BadInputError("encrypted: the PDF needs a password; ingest a copy saved without one") from None
        raise BadInputError("damaged: the file cannot be opened as a PDF; download it again") from None
