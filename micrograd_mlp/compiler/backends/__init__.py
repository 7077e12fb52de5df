"""What runs a program: NumPy, or machine code."""
