"""A reader process whose PDF reader does what the file's last word says."""

import ctypes
import os
import sys
import time
from multiprocessing.connection import Connection
from pathlib import Path

from doctriage_shared.content import Content
from doctriage_workers.readers import child, pdf, scans


def read(data):
    match data.decode().split()[1:]:
        case ["hang", *marker]:
            for path in marker:
                Path(path).symlink_to(str(os.getpid()))
            # As C code would, this keeps the interpreter's lock.
            ctypes.PyDLL(None).sleep(100)
        case ["crash"]:
            os.abort()
        case ["grow"]:
            bytearray(4 * 2**30)
        case ["wait", seconds]:
            time.sleep(float(seconds))
        case ["scan", seconds]:
            scans.before_ocr.get()()
            time.sleep(float(seconds))
        case ["environment"]:
            return Content(" ".join(os.environ))
    return Content(str(os.getpid()))


if __name__ == "__main__":
    pdf.read = read
    child.main(Connection(int(sys.argv[1])))
