"""The tests run JAX on the installed plugin, with eight devices."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

os.environ |= {"JAX_PLATFORMS": "hlo", "JAX_NUM_CPU_DEVICES": "8"}
# A job in the background starts with Ctrl-C ignored, and would pass that on to its scripts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def run_script():
    """Runs a script in a new Python, with some variables changed, and gives what it prints."""

    def run(script, fails=False, **variables):
        env = {name: it for name, it in (os.environ | variables).items() if it is not None}
        command = [sys.executable, "-c", textwrap.dedent(script)]
        done = subprocess.run(
            command, check=False, env=env, capture_output=True, text=True, timeout=240
        )
        assert done.returncode == int(fails), done.stdout + done.stderr
        return (done.stderr if fails else done.stdout).strip()

    return run
