"""Answers as `mineru-kit` 4 does, and stops as it does at the first PDF that fails. A PDF's comment is its script."""

import argparse
import json
import os
import re
import sys
import time
import zipfile
from pathlib import Path


def middle(*pages, is_whole=True):
    return {
        "metadata": {"file_suffix": "pdf", "producer": {"name": "mineru", "version": "4.0.12"}},
        "is_full_document": is_whole,
        "pages": [{"page_idx": number, "blocks": blocks} for number, blocks in enumerate(pages)],
    }


def block(kind, words, box=(0.1, 0.2, 0.9, 0.3), **more):
    return {"type": kind, "bbox": box, "content": [{"type": "text", "content": words}], **more}


def main():
    if sys.argv[1:] == ["--version"]:
        print("MinerU version: 4.0.12\nPython version: 3.13.1")
        return
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["parse"])
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("-o", type=Path, required=True)
    parser.add_argument("--format", choices=["zip"], required=True)
    parser.add_argument("--tier", choices=["flash", "basic", "standard", "advanced"])
    parser.add_argument("--ocr-mode", choices=["auto", "txt", "ocr"])
    options = parser.parse_args()
    with Path(os.environ["STAND_IN_LOG"]).open("a") as log:
        print(len(options.inputs), options.ocr_mode, file=log)
    for file in options.inputs:
        script = re.search(rb"%script (\w+)", file.read_bytes())[1].decode()
        if script == "crash" and not os.environ.get("STAND_IN_MENDED"):
            sys.exit(f"Failed to parse {file}: CUDA out of memory")
        if script == "hang":
            time.sleep(600)
        is_read = script != "faint" or options.ocr_mode == "ocr"
        with zipfile.ZipFile(options.o / f"{file.stem}.zip", "w") as archive:
            archive.writestr("middle_json.json", json.dumps(middle([block("text", f"Read from {script}.")] * is_read)))
            archive.writestr("markdown.md", script)


if __name__ == "__main__":
    main()
