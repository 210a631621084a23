"""What `compare` makes of tests. Both sides run here, and a variable tells them apart."""

import asyncio
import os
import re
import sys
import textwrap

import pytest

from onnx_conformance.comparing import folders, tests
from onnx_conformance.comparing.attempts import UserCommand
from onnx_conformance.comparing.folders import CurrentFolder
from onnx_conformance.errors import CannotRun
from onnx_conformance.targets.prepared import Environment

PREAMBLE = "import os, subprocess, sys, unittest, pytest\nTHERE = os.environ['SIDE'] == 'there'\n"


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Gives the reason for each test and for the command's ending, and the errors."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")

    def attempt(arguments, side, folder):
        variables = os.environ | {"SIDE": side, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = UserCommand(arguments, variables, CurrentFolder())
        environment = Environment(side, (sys.executable,), sys.byteorder, {})
        return asyncio.run(command.attempt(environment, tmp_path / folder))

    def compare(files, *arguments):
        for name, text in files.items():
            (tmp_path / "project" / name).write_text(PREAMBLE + textwrap.dedent(text))
        arguments = [*arguments] or ["-m", "pytest"]
        control, target = (attempt(arguments, side, side) for side in ("here", "there"))
        again = []

        def second():
            again[:] = again or [attempt(arguments, "here", "again")]
            return again[0]

        results = tests.compare_tests(control, target, second)
        reasons = dict.fromkeys(results.same, "same")
        reasons |= {each.subject: each.reason for each in results.observations}
        if ending := tests.compare_endings(control, target):
            reasons["the command"] = ending.reason
        assert [*tests.errors(control), *tests.errors(target)] == []
        return {name.removeprefix("test_a.py::"): reason for name, reason in reasons.items()}

    return compare


WAYS = """
    def fail(text): raise ValueError(text)
    @pytest.fixture
    def untidy():
        yield
        assert not THERE
    def test_alike(tmp_path): fail(f"{object()} in {tmp_path}/f is {0.3 + THERE * 1e-9:.12f}")
    def test_error(): raise (KeyError if THERE else ValueError)
    def test_value(): assert (2**24 if THERE else 1) == 3
    def test_line():
        if THERE: fail("x")
        fail("x")
    def test_teardown(untidy): assert 0
    def test_random(): fail(os.urandom(8).hex())
    def test_crash(): assert THERE and os._exit(9)
    @pytest.mark.skipif(THERE, reason="")
    def test_skipped_there(): assert 0
    @pytest.mark.skipif(not THERE, reason="")
    def test_only_there(): assert 0
    def test_skipped_everywhere(): pytest.skip()
    @pytest.mark.xfail
    def test_expected(): assert not THERE
    def test_given_up(): THERE and pytest.xfail()
    @pytest.mark.parametrize("dtype", [">f4" if THERE else "<f4"])
    def test_dtype(dtype): assert 0
    @pytest.mark.parametrize("value", [2**24 if THERE else 1])
    def test_other_value(value): pass
"""


@pytest.mark.parametrize("extra", [["--tb=no"], ["-pxdist", "-n1"]])
def test_the_way_in_which_a_test_fails_counts(compare, extra):
    assert compare({"test_a.py": WAYS}, "-m", "pytest", *extra) == {
        "test_alike": "fails-everywhere",
        "test_error": "fails-differently",
        "test_value": "fails-differently",
        "test_line": "fails-differently",
        "test_teardown": "fails-differently",
        "test_random": "failure-varies",
        "test_crash": "fails-differently",
        "test_skipped_there": "not-run",
        "test_only_there": "fails-on-target",
        "test_skipped_everywhere": "not-run",
        "test_expected": "fails-on-target",
        "test_given_up": "not-run",
        "test_dtype[<f4]": "fails-everywhere",
        "test_other_value[1]": "not-run",
        "test_other_value[16777216]": "not-run",
    }


SUBTESTS = """
    class T(unittest.TestCase):
        def test_named(self):
            for name, is_right in (("a", not THERE), ("b", False)):
                with self.subTest(name=name):
                    self.assertTrue(is_right)
    def test_unnamed(subtests):
        for is_right in (THERE, not THERE):
            with subtests.test():
                assert is_right
"""


@pytest.mark.parametrize("extra", [[], ["-pxdist", "-n1"]])
def test_each_subtest_counts(compare, extra):
    reasons = compare({"test_a.py": SUBTESTS}, "-m", "pytest", *extra)
    assert {
        re.sub("['\"]", "", name): reason for name, reason in reasons.items() if "(" in name
    } == {
        "T::test_named (name=a)": "fails-on-target",
        "T::test_named (name=b)": "fails-everywhere",
        "test_unnamed (a subtest)": "fails-on-control",
        "test_unnamed (a subtest) (number 2)": "fails-on-target",
    }


TWICE = """
    def test_mode():
        assert not (THERE and os.environ["MODE"] == "second")
    def test_crash():
        if THERE and os.environ["MODE"] == "first": os._exit(9)
    def test_inner():
        assert subprocess.call([sys.executable, "-m", "pytest", "-k", "nothing"]) == 5
"""


@pytest.mark.parametrize(
    "run", ["pytest.main([])", "subprocess.call([sys.executable, '-m', 'pytest'])"]
)
def test_each_pytest_run_of_a_command_counts(compare, run):
    script = f"for os.environ['MODE'] in ('first', 'second'): {run}"
    assert compare({"test_a.py": TWICE, "twice.py": script}, "twice.py") == {
        "test_mode": "same",
        "test_crash": "fails-on-target",
        "test_inner": "same",
        "test_mode (number 2)": "fails-on-target",
        "test_crash (number 2)": "same",
        "test_inner (number 2)": "same",
    }


def test_a_failing_test_does_not_explain_another_ending(compare):
    files = {"test_a.py": "def test_it(): assert 0", "run.py": "pytest.main([]); assert not THERE"}
    assert compare(files, "run.py")["the command"] == "ends-differently"


def test_each_side_has_its_own_current_folder(compare, tmp_path):
    (tmp_path / "above.txt").write_text("found")
    (tmp_path / "project/state.txt").write_text("first")
    (tmp_path / "project/link").symlink_to(tmp_path / "project/state.txt")
    writing = """
        import pathlib, tempfile
        def test_it():
            os.mkdir("work")
            os.mkdir(tempfile.gettempdir() + "/work")
            assert open("../above.txt").read() == "found"
            assert open("state.txt").read() == "first"
            pathlib.Path("link").write_text("second")
            assert open("state.txt").read() == "second"
    """
    assert compare({"test_a.py": writing}) == {"test_it": "same"}
    assert sorted(os.listdir()) == ["link", "state.txt", "test_a.py"]
    assert (tmp_path / "project/state.txt").read_text() == "first"


def test_a_folder_too_large_to_copy_is_refused_and_an_environment_is_linked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "env").mkdir()
    with (tmp_path / "env/large").open("wb") as file:
        file.truncate(folders.MOST_BYTES + 1)
    with pytest.raises(CannotRun, match="Start in a smaller folder"):
        CurrentFolder()
    (tmp_path / "env/pyvenv.cfg").touch()
    assert (CurrentFolder().copy_under(tmp_path / "copy") / "env").readlink() == tmp_path / "env"
