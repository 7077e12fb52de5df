"""Practice for the exam: a quiz and printable worksheets. The answers are the debugger's steps."""
