import os
import subprocess

import pytest

from support import command


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs an affinity mask")
def test_workers_default_to_the_cores_allowed():
    program = "from sail_pdf.core.process import usable_cores; print(usable_cores())"
    one_core = {min(os.sched_getaffinity(0))}
    printed = subprocess.check_output(command("-c", program), preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert printed == b"1\n"
