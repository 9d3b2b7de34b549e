import asyncio

import pytest
from litestar.exceptions import ServiceUnavailableException

import api.admission
from api.admission import Turns
from schemas.service import ServiceSettings
from tests.api.serving import Clock


async def queued(turns, requests):
    """How many of so many new requests are let wait."""
    tasks = [asyncio.create_task(turns.first()) for _ in range(requests)]
    await asyncio.sleep(0)
    return sum(not (task.done() and task.exception()) for task in tasks)


@pytest.mark.parametrize(("seconds", "waiting"), [(0.01, 100), (0.3, 7), (3, 1)])
def test_the_queue_is_as_long_as_can_be_served_in_time(monkeypatch, seconds, waiting):
    clock, turns = Clock(monkeypatch, api.admission), Turns(ServiceSettings(threads=1))

    async def burst():
        for _ in range(100):
            began = await turns.first()
            clock.now += seconds
            turns.end(began)
        await turns.first()
        return await queued(turns, 200)

    assert asyncio.run(burst()) == waiting


def test_nobody_joins_a_queue_that_does_not_move(monkeypatch):
    clock, turns = Clock(monkeypatch, api.admission), Turns(ServiceSettings(threads=1))

    async def stuck():
        await turns.first()
        before = await queued(turns, 1)
        clock.now += 3
        return before, await queued(turns, 1)

    assert asyncio.run(stuck()) == (1, 0)


def test_a_wait_ends_and_loses_no_turn():
    turns = Turns(ServiceSettings(threads=1, wait_seconds=0.01))

    async def give_up():
        began = await turns.first()
        with pytest.raises(ServiceUnavailableException):
            await turns.first()
        turns.end(began)
        assert await turns.first() > began

    asyncio.run(give_up())
