"""Working trees as people have them, given to `--with`."""

import subprocess

import pytest
from running import cli

PACKAGE = '[project]\nname = "mine"\nversion = "1"\n'
FROM_GIT = """
[build-system]
requires = ["setuptools", "setuptools-scm"]
[project]
name = "mine"
dynamic = ["version"]
[tool.setuptools_scm]
root = "../.."
"""


def tree(folder, pyproject, module="mine"):
    (folder / module).mkdir(parents=True)
    (folder / module / "__init__.py").touch()
    (folder / "pyproject.toml").write_text(pyproject)


def python(folder, code, *options):
    return cli("exec", "--target=native", *options, "--", "python", "-c", code, cwd=folder)


def test_settings_for_tools_do_not_make_a_package(tmp_path):
    tree(tmp_path / "my tree", "[tool.ruff]\nline-length = 100\n")
    (tmp_path / "my tree/other").mkdir()  # with two packages, setuptools would not guess
    assert python(tmp_path, "import mine", "--with=./my tree").returncode == 0


def test_a_folder_of_a_repository_is_built_among_the_rest(tmp_path):
    tree(tmp_path / "packages/mine", FROM_GIT)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "First"], ["tag", "v7.1"]):
        subprocess.run([*git, *command], cwd=tmp_path, check=True, capture_output=True)
    before = sorted(tmp_path.rglob("*"))
    code = "from importlib.metadata import version; print(version('mine'))"
    assert python(tmp_path, code, "--with=packages/mine").stdout.startswith("7.1")
    assert sorted(tmp_path.rglob("*")) == before


def test_extras_are_added_only_when_they_are_named(tmp_path):
    extras = '[project.optional-dependencies]\ntest = ["six"]\nall = ["mine[test]"]\n'
    tree(tmp_path / "a", PACKAGE + extras)
    assert python(tmp_path, "import mine, six", "--with=./a[Test]").returncode == 0
    assert python(tmp_path, "import mine, six", "--with=./a[all]").returncode == 0
    assert "No module named 'six'" in python(tmp_path, "import mine, six", "--with=./a").output
    assert "Did you mean 'test'?" in python(tmp_path, "pass", "--with=./a[tests]").output


def test_a_dependency_by_url_is_left_out_or_comes_from_its_tree(tmp_path):
    tree(tmp_path / "a", PACKAGE + 'dependencies = ["My_Base @ file:///nowhere"]\n')
    tree(tmp_path / "b", PACKAGE.replace("mine", "my-base"), module="my_base")
    refused = python(tmp_path, "import mine", "--with=./a")
    assert (refused.returncode, "--without my-base" in refused.output) == (2, True)
    assert python(tmp_path, "import mine", "--with=./a", "--without=my-base").returncode == 0
    assert python(tmp_path, "import mine, my_base", "--with=./a", "--with=./b").returncode == 0


@pytest.mark.parametrize(
    ("pyproject", "cause"),
    [("[project", "Cannot read"), (PACKAGE + "dependencies = 3", "project.dependencies")],
)
def test_a_project_that_does_not_build_gets_its_cause_named(pyproject, cause, tmp_path):
    tree(tmp_path / "a", pyproject)
    done = python(tmp_path, "pass", "--with=./a")
    assert (done.returncode, cause in done.output) == (2, True), done.output


@pytest.mark.parametrize("setting", ["PIP_USER", "PIP_PREFIX", "PIP_ROOT", "PIP_TARGET"])
def test_pips_settings_for_where_to_install_do_not_matter(setting, tmp_path):
    tree(tmp_path / "a", PACKAGE + 'dependencies = ["six"]\n')
    value = "1" if setting == "PIP_USER" else str(tmp_path / "elsewhere")
    variables = {setting: value, "ONNX_CONFORMANCE_CACHE": str(tmp_path / "cache")}
    done = cli(
        "run",
        "--with=./a",
        "--type=BOOL",
        "--operation=type_map",
        cwd=tmp_path,
        variables=variables,
    )
    assert (done.returncode, (tmp_path / "elsewhere").exists()) == (0, False), done.output
