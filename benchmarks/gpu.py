"""Throughput of the served encoder and of SPLADE on a home's chunks, beside sentence-transformers at its defaults.

python -m benchmarks.gpu --home DIR

It takes the models from the settings, and exits 99 without a GPU. `--cpu` only tries the script out.
"""

import argparse
import gc
import sys
import time

import numpy as np
from msgspec.structs import replace

from inference.encoder import open_encoder
from inference.gpu import gpu_names
from inference.sparse import open_passage_expander
from jobs.embed import passage
from jobs.guard import guard_models
from lakehouse.sql import Views
from lakehouse.store import Lakehouse
from schemas.documents import Chunk
from schemas.errors import MedkgError, UsageError
from schemas.home import find_home
from schemas.model_server import ServerError

DENSE_A_MINUTE, SPARSE_AN_HOUR, PEER_RATIO, SUCCEEDING = 1000, 10_000, 2, 0.99
SAMPLE = f"""
    SELECT title, {", ".join(f"chunks.{name}" for name in Chunk.__struct_fields__)}
    FROM chunks JOIN documents USING (doc_id) ORDER BY chunk_id LIMIT ?
"""


def timed(work, texts):
    """After a first call that loads the model. Its texts are others, or vLLM's cache would hold them."""
    work([f"warming up {text[::-1][:200]}" for text in texts[:4]])
    started = time.perf_counter()
    result = work(texts)
    return result, len(texts) / (time.perf_counter() - started)


def report(what, found, target=None):
    verdict = "" if target is None else f"  target {target:,}: {'met' if found >= target else 'MISSED'}"
    print(f"{what:<58}{found:>14,.3f}{verdict}", flush=True)


def dense(settings, texts, device):
    from sentence_transformers import SentenceTransformer

    def encode_all(given):
        encode, found = open_encoder(settings.encoder).prepare(given), {}
        for number, text in enumerate(given):
            try:
                found[number] = encode(text)
            except ServerError as error:
                print(error, file=sys.stderr)
        return found

    ours, rate = timed(encode_all, texts)
    rate *= len(ours) / len(texts)
    print(open_encoder(settings.encoder).name)
    report("  chunks a minute", 60 * rate, DENSE_A_MINUTE)
    report("  share with a vector, after retries", len(ours) / len(texts), SUCCEEDING)
    peer = SentenceTransformer(settings.encoder.model, device=device, truncate_dim=settings.encoder.dimensions)
    theirs, peer_rate = timed(lambda given: peer.encode(given, prompt=settings.encoder.passage_prefix), texts)
    report("  sentence-transformers, chunks a minute", 60 * peer_rate)
    report("  ratio", rate / peer_rate, PEER_RATIO)
    report("  median cosine with its vectors", np.median([cosine(ours[at], theirs[at]) for at in ours]))


def sparse(settings, texts, device):
    from sentence_transformers import SparseEncoder

    expander = open_passage_expander(settings.sparse, settings.require_gpu)
    expand, rate = timed(expander.prepare, texts)
    print(expander.name)
    report("  chunks an hour", 3600 * rate, SPARSE_AN_HOUR)
    peer = SparseEncoder(settings.sparse.model, device=device)
    theirs, peer_rate = timed(lambda given: peer.encode_document(given).cpu(), texts)
    report("  sentence-transformers, chunks an hour", 3600 * peer_rate)
    report("  ratio", rate / peer_rate, PEER_RATIO)
    cut = [len(ids) > peer.max_seq_length for ids in peer.tokenizer(texts, verbose=False)["input_ids"]]
    report("  share of chunks that it cuts short, and medkg does not", np.mean(cut))
    whole = [(expand(texts[at]), theirs[at].to_dense().float().numpy()) for at in np.flatnonzero(~np.array(cut))[:200]]
    report("  largest difference in a weight", max(np.abs(w[t["id"]] - t["weight"]).max(initial=0) for t, w in whole))


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    parser.add_argument("--chunks", type=int, default=5000)
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()
    home, device = find_home(options.home), "cpu" if options.cpu else "cuda"
    settings = replace(
        home.settings, require_gpu=not options.cpu, sparse=replace(home.settings.sparse, runtime="torch", device=device)
    )
    print("The CPU: these are not the GPU's figures" if options.cpu else ", ".join(gpu_names()))
    guard_models(settings, ["embed"])
    rows = Views(Lakehouse(home.lakehouse_uri)).stream(SAMPLE, [options.chunks])
    if not (texts := list(dict.fromkeys(passage(row.pop("title"), Chunk(**row)) for row in rows))):
        raise UsageError(f"{home.location} has no chunks; fill it with `med run --skip embed PATH`")
    print(f"{len(texts):,} chunks of {np.mean([len(text) for text in texts]):,.0f} characters on average")
    for measure, setting, value in (
        (sparse, "sparse.model", settings.sparse.model),
        (dense, "encoder.server.url", settings.encoder.server.url),
    ):
        if value:
            measure(settings, texts, device)
            gc.collect()
        else:
            print(f"{measure.__name__} is left out: {setting} is not set")


if __name__ == "__main__":
    try:
        main()
    except MedkgError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
