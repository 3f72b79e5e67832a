import multiprocessing
import operator
import os
import time

import pytest

from wcdesk.analysis.work import Cancelled
from wcdesk.model.language import _, set_language
from wcdesk.model.problem import Refusal
from wcdesk.workers.pool import Pool, PoolWork


@pytest.fixture
def pool():
    others = set(multiprocessing.active_children())
    pool = Pool()
    yield pool
    pool.stop()
    assert set(multiprocessing.active_children()) <= others


def test_results_come_in_order_and_in_the_users_language(pool):
    steps = []
    set_language("ko")
    assert PoolWork(pool, lambda *step: steps.append(step)).map("s", _, ["Usable", "Unusable"]) == [
        "활용 가능",
        "활용 불가",
    ]
    assert steps == [("s", 0, 2), ("s", 1, 2), ("s", 2, 2)]


def test_cancel_ends_a_busy_worker_and_the_pool_works_again(pool):
    work = PoolWork(pool, lambda step, done, total: done and work.cancel())
    with pytest.raises(Cancelled):
        work.map("", time.sleep, [0, 3600, 3600])
    assert PoolWork(pool, print).call("", abs, -1) == 1


def test_a_worker_that_dies_is_reported(pool):
    with pytest.raises(Refusal, match="stopped unexpectedly"):
        PoolWork(pool, print).call("", os._exit, 1)
    assert PoolWork(pool, print).call("", abs, -1) == 1


def test_a_joining_pool_does_a_lone_job_itself_and_shares_out_several():
    pool = Pool(joining=True)
    try:
        processes = PoolWork(pool, print).everywhere("", operator.call, os.getpid)
    finally:
        pool.stop()
    assert processes[0] == os.getpid() and len(set(processes)) == pool.size


def test_a_failing_job_leaves_the_workers_to_other_work(pool):
    work = PoolWork(pool, print)
    before = work.everywhere("", operator.call, os.getpid)
    with pytest.raises(TypeError):
        work.map("", time.sleep, ["not a number", 0.5])
    assert work.everywhere("", operator.call, os.getpid) == before
