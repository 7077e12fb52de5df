"""Things for students to do, and ways to mark them: labs, a quiz, worksheets and homework."""

from .engine_check import Fault, Report, check_engine

__all__ = ["Fault", "Report", "check_engine"]
