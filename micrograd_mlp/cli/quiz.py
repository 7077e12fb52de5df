"""`micrograd-mlp quiz`: ask for each number of a forward and a backward pass."""

import argparse
import random
import sys
import textwrap

from ..debug import Step
from ..exercises.marking import is_right, right_answers
from ..exercises.problems import Problem, network_problem, neuron_problem
from ..graph.text import number
from .options import add_seed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_seed(parser, default=None)
    parser.add_argument("--network", action="store_true", help="a 2-2-1 network, not one neuron")


def run(arguments: argparse.Namespace) -> int:
    seed = random.randrange(10_000) if arguments.seed is None else arguments.seed
    rng = random.Random(seed)
    if arguments.network:
        problem, subject = network_problem(rng), "a 2-2-1 network with ReLU inside"
    else:
        activation = rng.choice(["sigmoid", "tanh", "relu"])
        problem, subject = neuron_problem(rng, activation), f"one {activation} neuron"
    print(f"Quiz {seed}: {subject}, and the loss L = (y - t)².")
    print(textwrap.indent("\n".join(problem.givens()), "  "))
    print("Give two digits or more, or a fraction. Enter shows the working, and q quits.")

    marks = []
    steps = problem.steps()
    for count, step in enumerate(steps, 1):
        print(f"\n{count}/{len(steps)}  {_question(problem, step)}")
        answers = right_answers(step)
        mark = _ask(answers)
        if mark is None:
            break
        marks.append(mark)
        print(f"Right: {number(answers[0])}" if mark else f"It is {number(answers[0])}:")
        if not mark:
            print(textwrap.indent(str(step), "  "))
    print(f"\n{sum(marks)} of {len(marks)} right.")
    return 0


def _question(problem: Problem, step: Step) -> str:
    name = problem.debugger.name
    definition = f"{name(step.at)} = {step.definition}"
    if step.source is None:
        return f"Forward: {definition}. What is {name(step.node)}?"
    arriving = f"∂L/∂{name(step.source)} = {number(step.upstream)}"
    return f"Backward through {definition}, with {arriving}. What is ∂L/∂{name(step.node)}?"


def _ask(answers: list[float]) -> bool | None:
    """Whether the learner got it right; None if they have left."""
    while True:
        try:
            typed = input("> ").strip()
        except EOFError:
            return None
        if not sys.stdin.isatty():
            print()  # a pipe does not echo the end of the line
        if typed.lower() in ("q", "quit", "exit"):
            return None
        try:
            return bool(typed) and is_right(typed, answers)
        except ValueError as error:
            print(error)
