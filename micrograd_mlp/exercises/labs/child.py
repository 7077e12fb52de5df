"""The process in which a student's file runs. It writes a line of JSON as each part ends."""

import faulthandler
import json
import os
import sys
from pathlib import Path
from types import ModuleType

from ..crashes import explain, place_of
from . import Part, parts
from .expecting import Wrong
from .marking import Status


def load(student: ModuleType) -> None:
    path = Path(str(student.__file__))
    sys.modules[student.__name__] = student
    sys.path.append(str(path.parent))  # so that one lab can import another
    exec(compile(path.read_bytes(), path, "exec"), vars(student))


def attempt(part: Part, student: ModuleType) -> tuple[Status, str]:
    try:
        part(student)
    except Wrong as wrong:
        return Status.WRONG, str(wrong)
    except NotImplementedError as gap:
        return Status.UNWRITTEN, place_of(gap)
    except BaseException as error:  # sys.exit() too
        if isinstance(error, AttributeError) and error.obj is student:
            return Status.WRONG, f"The file has no {error.name}. Keep the names that it came with."
        return Status.WRONG, explain(error)
    return Status.PASSED, ""


def main(lab: str, path: str, seconds: str, results_path: str, stack_path: str) -> None:
    student = ModuleType("lab")  # not "__main__", so the student's own experiments do not run
    student.__file__ = path
    with open(results_path, "w") as results, open(stack_path, "w") as stack:
        for part in [load, *parts(lab)]:
            # This timer is a thread in C, so it can stop any loop, on any system.
            faulthandler.dump_traceback_later(float(seconds), file=stack, exit=True)
            status, message = attempt(part, student)
            print(json.dumps([status, message]), file=results, flush=True)
            if part is load and status is not Status.PASSED:
                break
        os._exit(0)  # without waiting for threads that the file may have started


if __name__ == "__main__":
    main(*sys.argv[1:])
