"""`FAULT_KILLS=200 pytest -s tests/faults/test_kills.py` goes on for more nights, and says where the kills landed."""

import os
import random
from collections import Counter
from itertools import count

import pytest

from tests.faults.nights import STAGES, night, shown

KILLS, SEED = int(os.environ.get("FAULT_KILLS", 8)), int(os.environ.get("FAULT_SEED", 1))


def commands(folder):
    taking_in = ["run", folder, *(f"--skip={stage}" for stage in STAGES)]
    return {"ingest": taking_in} | {stage: ["stage", stage] for stage in STAGES}


def hits(med):
    return [(hit["chunk_id"], hit["quote"]) for hit in med("search", "aspirin stroke", "--json").json()["hits"]]


def test_killed_commands_lose_and_double_nothing(med, other_med, victim, small_encoder):
    draw, landed = random.Random(SEED), Counter()
    for number in count():
        for phase, command in commands(night(med, number)).items():
            if (phase, number) == ("link", 0):  # which makes the first catalog release
                landed[tuple(victim(med, *command, phase="catalog", after=draw.uniform(0, 0.1))["landed"] or ())] += 1
            seconds = victim.done(other_med, *command, phase=phase)["seconds"]
            for _ in range(1 if KILLS < 20 else 3):
                reply = victim(med, *command, phase=phase, after=draw.uniform(0, seconds))
                assert reply["code"] in (0, -9), reply["output"]
                landed[tuple(reply["landed"] or ())] += 1
                if not reply["landed"]:
                    break
            else:
                victim.done(med, *command)
            if not reply["landed"] and reply["code"]:  # killed just after the phase
                victim.done(med, *command)
        assert shown(med.home) == shown(other_med.home), f"night {number}"
        del landed[()]
        if landed.total() >= KILLS * (0.6 if KILLS < 20 else 1):
            break
    assert (med("verify").code, hits(med)) == (0, hits(other_med))
    assert med.sql("SELECT * FROM dead_letters") == []
    print(
        f"\n{landed.total()} kills in {number + 1} nights",
        *(f"{n:4} {' '.join(at)}" for at, n in sorted(landed.items())),
        sep="\n",
    )


def test_search_goes_on_through_killed_publishing_and_its_remains_do_not_pile_up(med, victim):
    victim.done(med, "run", "--skip=embed", "--skip=maintain", night(med, 0))
    victim.done(med, "run", "--skip=embed", "--skip=maintain", "--skip=publish", night(med, 1))
    old, folders = hits(med), set()
    for step in ("index", "syncing", "swapping"):  # too short for a random moment to find often
        assert victim(med, "stage", "publish", phase="publish", step=step)["landed"] == ["publish", step]
        assert (hits(med) == old) == (step != "swapping")
        folders.add(sum(part.is_dir() for part in (med.home / "snapshot").iterdir()))
    assert (folders, med("verify", "--only=snapshot").code) == ({4}, 0)


def test_a_full_disk_is_named_and_loses_nothing(med, other_med, victim):
    if not victim.has_mounts:
        pytest.skip("needs a mount namespace, for a small file system")
    draw = random.Random(SEED)
    med.home.mkdir()
    for number in range(1 if KILLS < 20 else 5):
        for phase, command in commands(night(med, number)).items():
            if phase == "embed":
                continue
            before = size(other_med.home)
            victim.done(other_med, *command)
            # Maintenance frees what it can, and the others need more than they keep.
            room = 0 if phase == "maintain" else draw.randrange(size(other_med.home) - before) // 2
            reply = victim(med, *command, room=room)
            assert (reply["code"], "Traceback" in reply["output"]) == (1, False), reply["output"]
            assert "No space left" in reply["output"] or "disk is full" in reply["output"], reply["output"]
            victim.done(med, *command)
    assert (shown(med.home), med("verify").code) == (shown(other_med.home), 0)


def size(home):
    return sum(file.stat().st_size for file in home.rglob("*") if file.is_file())
