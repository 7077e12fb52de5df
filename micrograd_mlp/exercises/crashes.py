"""An exception from a student's code, told in a few kind lines."""

import re
import traceback
from pathlib import Path

from ..graph.text import printable

_OUR_FOLDER = str(Path(__file__).parent)

_ADVICE = {
    r"^(Indentation|Tab)Error": "The lines of one block must all begin with the same spaces.",
    r"^SyntaxError": "Python cannot read this. The slip is on that line, or just before it.",
    r"^RecursionError": "Something calls itself without end. What should stop it? An operator is\n"
    "a call too: inside __rsub__, other - self calls __rsub__ again. Use other operators there.",
    r"^EOFError": 'Nobody can type during a check. Put input() under if __name__ == "__main__":',
    r"^SystemExit": 'The code ends the program. Put that under if __name__ == "__main__":',
    r"'NoneType' object is not callable": "Was a function called, with (), rather than kept?",
    r"for \^:": "In Python a power is written **.",
    r"'NoneType'": "Something is None. A function gives None when it reaches no return.",
    r"'(int|float)' object has no attribute": "A plain number arrived where a Value was expected.",
    r"must be real number, not": "The math module takes plain numbers. A Value's is its .data.",
    r"matmul:|broadcast|not aligned": "The shapes do not fit. Write each array's shape beside it.",
}


def explain(error: BaseException) -> str:
    """Where it happened in the student's code, what Python said, and what that usually means."""
    said = printable(traceback.format_exception_only(error)[-1].strip(), limit=300)
    advice = [hint for pattern, hint in _ADVICE.items() if re.search(pattern, said)]
    return "\n".join(filter(None, [place_of(error), said, *advice[:1]]))


def place_of(error: BaseException) -> str:
    """The student's last line before the error, or "" if it did not pass through their code."""
    if isinstance(error, SyntaxError) and error.lineno:
        return quote_line(error.lineno, error.text or "")
    frames = traceback.extract_tb(error.__traceback__)
    foreign = [frame for frame in frames if not frame.filename.startswith(_OUR_FOLDER)]
    if not foreign:
        return ""
    # The first file that we call is theirs. Any other is a library that they call.
    last = [frame for frame in foreign if frame.filename == foreign[0].filename][-1]
    return quote_line(last.lineno or 0, last.line or "", last.name)


def quote_line(number: int, code: str, function: str = "<module>") -> str:
    within = "" if function.startswith("<") else f", in {printable(function)}"
    return f"Line {number}{within}:  {printable(code.strip(), limit=100)}".removesuffix(":  ")
