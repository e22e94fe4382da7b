"""Runs its arguments as a command, and prints the wall seconds, the CPU seconds and the peak resident megabytes.

It is a small program of its own, since a child's peak memory starts from that of its parent.
"""

import os
import sys
import time

if __name__ == "__main__":
    silence = [(os.POSIX_SPAWN_OPEN, sys.stdout.fileno(), os.devnull, os.O_WRONLY, 0)]
    started = time.monotonic()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence), 0)
    print(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
    sys.exit(os.waitstatus_to_exitcode(status))
