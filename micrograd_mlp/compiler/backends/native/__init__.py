"""The native backend: a program as machine code for this processor, made by LLVM.

The rows of a batch lie side by side in the lanes of a vector. `code.py` writes LLVM's language,
`layout.py` gives every number its place, `loops.py` is the training loop, and `machine.py` runs it.
"""
