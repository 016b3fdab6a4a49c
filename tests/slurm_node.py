"""A real one-node Slurm on loopback, run from a private folder."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def slurm_node():
    """Yields the environment in which Slurm's commands find it."""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder, cpus = Path(scratch), os.cpu_count()
        settings = (Path(__file__).parent / "workflow/slurm.conf").read_text()
        (folder / "slurm.conf").write_text(
            settings.format(
                host=socket.gethostname().partition(".")[0],
                user=getpass.getuser(),
                folder=folder,
                controller_port=free_port(),
                node_port=free_port(),
                cpus=cpus,
                memory=4000 * cpus,
            )
        )
        for name in ("state", "spool", "bin"):
            (folder / name).mkdir()
        # Snakemake's job-step plugin drops SLURM_CONF, and srun then asks DNS for a controller.
        wrapper = folder / "bin/srun"
        wrapper.write_text(
            f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n'
        )
        wrapper.chmod(0o755)
        environment = {
            "SLURM_CONF": f"{folder}/slurm.conf",
            "PATH": f"{folder}/bin:{os.environ['PATH']}",
        }
        options = {"env": os.environ | environment}

        def start(*command):
            daemon = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(daemon.terminate)

        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed", "log")]
        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        state = ["sinfo", "--noheader", "--format=%t"]
        wait_until(
            lambda: subprocess.run(state, capture_output=True, **options).stdout == b"idle\n"
        )
        stack.callback(subprocess.run, ["scancel", "--partition=main"], **options)
        yield environment
