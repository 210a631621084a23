import sys
from functools import partial

import pytest
import running
from hypothesis import settings

sys.path.append(str(running.IMPLEMENTATIONS))
settings.register_profile(
    "project", derandomize=True, database=None, deadline=None, max_examples=60
)
settings.load_profile("project")


@pytest.fixture
def cli(tmp_path):
    """The command line, in a scratch folder."""
    return partial(running.cli, cwd=tmp_path)


@pytest.fixture
def run(tmp_path):
    """The suite, in a scratch folder. The result has its `report`."""
    return partial(running.run, cwd=tmp_path)
