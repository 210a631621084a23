"""A real release of onnx, on a target."""

from dataclasses import dataclass

from running import run


@dataclass(frozen=True)
class Stack:
    release: str  # or "debian"
    target: str = "native"

    @property
    def options(self):
        chosen = "--stack=debian" if self.release == "debian" else f"--with=onnx=={self.release}"
        return [f"--target={self.target}", chosen]

    def run(self, operations, types, *options):
        """For golden input alone."""
        narrowed = [f"--operation={o}" for o in operations] + [f"--type={t}" for t in types]
        done = run(*self.options, *narrowed, *options, "--", "-k", "golden")
        assert done.returncode in (0, 1), done.output
        return done
