"""CPU time of review: a query with and without decisions, the queues, and each step of a decision.

python -m benchmarks.reviewing COPY    COPY is a copy of a home without decisions; this stores some in it.
"""

import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from statistics import median

from jobs.review.cards import card_of
from jobs.review.cases import Order
from jobs.review.desk import Desk
from jobs.review.queues import read_queues
from jobs.review.stage import apply_decisions
from lakehouse.sql import Views
from schemas.home import find_home

QUERIES = (
    "SELECT count(*) FROM effects WHERE measure = 'HR'",
    "SELECT concept_id, count(*) FROM mentions GROUP BY concept_id",
)
times = defaultdict(list)


@contextmanager
def timed(name):
    started = time.process_time()
    yield
    times[name].append(time.process_time() - started)


def time_queries(desk, state):
    for query in QUERIES * 7:
        with timed(f"{query}, {state}"):
            Views(desk.lake).query(query).fetchall()


def main(location):
    desk = Desk(find_home(location), "benchmark")
    time_queries(desk, "no decisions")
    with timed("all queues"):
        queues = read_queues(desk.home, limit=10)
    for item in (item for queue in queues for item in queue.items):
        with timed("showing a fact"):
            card = card_of(desk.cases([item.address])[0], desk)
        with timed("storing a decision"):
            desk.decide_seen(item.address, card.seen, Order("reject"))
    with timed(f"applying {len(times['storing a decision'])} decisions"):
        apply_decisions(desk.home)
    time_queries(desk, "with decisions")
    for name, seconds in times.items():
        print(f"{median(seconds) * 1000:8.0f} ms  {name}")


if __name__ == "__main__":
    main(sys.argv[1])
