"""What the operator's process keeps of memory that it no longer uses."""

import platform
import subprocess
import sys

import pytest

# A process of its own, since other tests leave holes in the heap. Every tenth buffer stays, so the heap cannot shrink.
HOLES_IN_THE_HEAP = """
import asyncio, pathlib, resource
from sluiceway.controller import gc_tuning

def resident_megabytes():
    return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() // 10**6

async def collect_once():
    collecting = asyncio.create_task(gc_tuning.collect_in_time())
    await asyncio.sleep(0)
    collecting.cancel()

buffers = [b"x" * 100_000 for _ in range(1000)][9::10]
before = resident_megabytes()
asyncio.run(collect_once())
print(before - resident_megabytes())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Other allocators decide this for themselves")
def test_the_pages_of_freed_buffers_go_back_to_the_system():
    done = subprocess.run([sys.executable, "-c", HOLES_IN_THE_HEAP], capture_output=True, text=True, check=True)
    assert int(done.stdout) > 45  # of the 90 MB that were freed
