"""A private Slurm cluster of one node, which listens on the loopback address alone."""

import contextlib
import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from support.program import Program

GPUS = 8
PROGRAMS = ["munged", "slurmctld", "slurmd", "sbatch", "scancel", "sinfo", "squeue", "srun"]

CONFIGURATION = """\
ClusterName=test
SlurmctldHost=localhost({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost NodeAddr={address} CPUs=16 Gres=gpu:{gpus}
PartitionName=all Nodes=localhost Default=YES
"""


def search_path():
    """Debian keeps the daemons off an ordinary user's PATH."""
    return f"{os.environ['PATH']}:/usr/sbin"


def own_address():
    """With NoInAddrAny, Slurm listens on the address of the host's name, whatever NodeAddr says."""
    return socket.gethostbyname(socket.gethostname())


def missing_slurm():
    """Why the cluster cannot start here, or ""."""
    absent = [name for name in PROGRAMS if not shutil.which(name, path=search_path())]
    if absent:
        return f"needs Slurm and MUNGE: there is no {absent[0]}"
    if not ipaddress.ip_address(own_address()).is_loopback:
        return f"Slurm would listen on {own_address()}: map the host's name to 127.0.0.1"
    return ""


def free_ports():
    with socket.socket() as first, socket.socket() as second:
        first.bind((own_address(), 0))
        second.bind((own_address(), 0))
        return first.getsockname()[1], second.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up on Slurm after {seconds} s"
        time.sleep(0.1)


def configure(folder):
    settings = {"address": own_address(), "ports": free_ports(), "user": getpass.getuser()}
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, gpus=GPUS, **settings))
    # Slurm hands out any devices as GPUs, and sets its variables as it would for real ones.
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-{GPUS - 1}]\n")
    for index in range(GPUS):
        (folder / f"gpu{index}").symlink_to(os.devnull)
    (folder / "munge.key").touch(mode=0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))


@contextlib.contextmanager
def daemon(command):
    """Its log goes to standard error, which pytest shows after a failure."""
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(timeout=10)
        process.kill()
        process.wait()


@contextlib.contextmanager
def cluster():
    """Yields a function that runs a Slurm command there, as support.program.Program does."""
    with contextlib.ExitStack() as stack:
        # pytest's folders have names too long for a socket, and munged wants this one public.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        folder.chmod(0o755)
        # This comes first, because with no configuration Slurm searches DNS for a controller.
        configure(folder)
        # The tests may themselves be running in a job of a real cluster.
        outer = [name for name in os.environ if name.startswith(("SLURM", "SBATCH", "SRUN"))]
        ours = [f"SLURM_CONF={folder}/slurm.conf", f"PATH={search_path()}"]
        inside = [*(f"--unset={name}" for name in outer), *ours]

        def slurm(*command, **options):
            return Program("env")(*inside, *command, timeout=60, **options)

        def start(*command):
            stack.enter_context(daemon(["env", *inside, *command]))

        def cancel_jobs():
            """A job's processes would outlive the daemons."""
            slurm("scancel", "--partition=all")
            wait_until(lambda: not slurm("squeue", "--noheader").stdout)

        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "localhost")
        wait_until(lambda: slurm("sinfo", "-h", "-o%t", status=None).stdout == "idle\n")
        stack.callback(cancel_jobs)
        yield slurm
