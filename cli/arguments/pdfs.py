from argparse import ArgumentParser
from pathlib import Path

from cli.arguments.commands import Commands, add_shard, add_skip


def declare(commands: Commands) -> None:
    for name, summary in (
        ("pdf-text-run", "read stored PDFs by their text layer, up to pdf_ir_ready"),
        ("mineru-run", "read stored PDFs with MinerU on a GPU, up to pdf_ir_ready"),
    ):
        reader = commands.add(name, summary)
        _add_keys(reader)
        add_shard(reader)
        reader.add_argument("--retry", action="store_true", help="also those that failed")
        reader.add_argument("--again", action="store_true", help="also those that have been read")

    imported = commands.add("mineru-import", "take in MinerU's output for one PDF, up to pdf_ir_ready")
    imported.add_argument("path", type=Path, metavar="PATH", help="MinerU's zip file, folder or JSON file")
    imported.add_argument("--doc-key", required=True, metavar="K", help="the PDF's key")

    start = commands.add("postpdf-start", "release the PDFs at pdf_ir_ready, and run the stages")
    _add_keys(start)
    start.add_argument("--release-only", action="store_true", help="leave the stages to a later run")
    add_skip(start)


def _add_keys(command: ArgumentParser) -> None:
    command.add_argument("--doc-key", action="append", default=[], metavar="K", help="only this PDF; may be repeated")
