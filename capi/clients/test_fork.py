"""A Python host that forks. Run as a script, it is that host, and imports nothing slow."""

import io
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from libraries import TARN, VARIABLE, loaded

LAKE = '{"match":{"query":"lake"}}'


class Archive(io.BytesIO):
    def pread(self, position, length):
        return self.getvalue()[position : position + length]


def build_and_open():
    from paimon_ftindex import FullTextIndexReader, FullTextIndexWriter

    archive = Archive()
    with FullTextIndexWriter() as writer:
        writer.add_document(7, "lake")
        writer.write(archive)
    return FullTextIndexReader(archive)


def works():
    assert build_and_open().search(LAKE)[0] == [7]


def is_told_to_spawn(reader):
    for call in (lambda: reader.search(LAKE), build_and_open):
        try:
            call()
        except RuntimeError as error:
            assert "spawn" in str(error)
        else:
            raise AssertionError("the call succeeded")
    reader.close()


def in_child(method, function, *arguments):
    context = multiprocessing.get_context(method)
    child = context.Process(target=function, args=arguments, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def search_until(done, reader):
    while not done.is_set():
        assert reader.search(LAKE)[0] == [7]


def host():
    in_child("fork", works)  # the library is not loaded yet
    reader, done = build_and_open(), Event()
    assert loaded() == {TARN}
    with ThreadPoolExecutor() as threads:
        searching = threads.submit(search_until, done, reader)
        try:
            for _ in range(10):
                in_child("fork", is_told_to_spawn, reader)
        finally:
            done.set()
        searching.result()
    in_child("spawn", works)
    in_child("forkserver", works)


def test_only_a_child_forked_after_loading_is_refused():
    environment = os.environ | {VARIABLE: str(TARN)}
    subprocess.run([sys.executable, __file__], env=environment, check=True, timeout=300)


if __name__ == "__main__":
    host()
