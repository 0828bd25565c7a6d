#!/usr/bin/env python3
"""workers.py SECONDS: three forked workers share 100 MiB with their parent, and each holds 30 MiB of its own."""
import multiprocessing
import sys
import time

MIB = 1 << 20
shared = b"s" * (100 * MIB)


def work(together):
    own = b"o" * (30 * MIB)
    total = sum(shared[::4096]) + len(own)
    together.wait()
    time.sleep(int(sys.argv[1]))
    return total


context = multiprocessing.get_context("fork")
barrier = context.Barrier(3)
workers = [context.Process(target=work, args=(barrier,)) for _ in range(3)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
