"""Cross-compile ml_dtypes."""

import shutil
from pathlib import Path

from .jobs import Job
from .toolchain import BuildInputs, cmake_key

CMAKE_FILE = Path(__file__).with_name("ml_dtypes.cmake")
CACHE_KEY = cmake_key(CMAKE_FILE)


async def build(job: Job, inputs: BuildInputs) -> None:
    """Put the `ml_dtypes` package in the job's folder."""
    variables = {"SOURCE": inputs.source, "NUMPY": inputs.packages["numpy"] / "numpy"}
    extension = await inputs.toolchain.cmake(job, CMAKE_FILE, job.scratch / "build", variables)
    shutil.move(inputs.source / "ml_dtypes", job.folder)
    shutil.move(extension, job.folder / "ml_dtypes/_ml_dtypes_ext.so")
