"""Reading a finished graph for people: names, formulas, numbers, and the network within it.

Pictures and the debugger both build on this, so that they say the same things in the same way.
"""
