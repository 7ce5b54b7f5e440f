"""Call the installed commands as a user does."""

import os
import subprocess
import sys
from pathlib import Path


def call(folder, program, *arguments, status=0, **environment):
    command = [Path(sys.executable).parent / program, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == status, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout + done.stderr
