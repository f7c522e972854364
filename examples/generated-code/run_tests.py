"""Completes $PROMPT with the answer on standard input, and runs $TEST on $ENTRY_POINT."""

import os
import secrets
import subprocess
import sys

prompt, test, entry_point = (os.environ.pop(name) for name in ("PROMPT", "TEST", "ENTRY_POINT"))
# An answer can exit with 0 before the tests run, so they must print a token when they finish.
token = secrets.token_hex()
program = f"{prompt}{sys.stdin.read()}\n{test}\ncheck({entry_point})\nprint({token!r})\n"
result = subprocess.run([sys.executable, "-"], input=program.encode(), stdout=subprocess.PIPE)
sys.exit(0 if token.encode() in result.stdout else "the tests did not pass")
