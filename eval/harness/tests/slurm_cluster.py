"""A real one-node Slurm cluster on loopback, with one pretend GPU and a partition that pre-empts another."""

import os
import socket
import stat
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={state}/munge.sock
StateSaveLocation={state}
SlurmdSpoolDir={state}/spool
SlurmctldPidFile={state}/slurmctld.pid
SlurmdPidFile={state}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
KillWait=2
ReturnToService=2
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000 Gres=gpu:1
PartitionName=test Nodes=ALL Default=YES MaxTime=60 State=UP PriorityTier=1
PartitionName=urgent Nodes=ALL MaxTime=60 State=UP PriorityTier=2
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)


@contextmanager
def cluster(patch):
    with ExitStack() as stack:
        state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        state.chmod(0o755)
        (state / "spool").mkdir()
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            ports = one.getsockname()[1], other.getsockname()[1]
        host = socket.gethostname().partition(".")[0]
        (state / "slurm.conf").write_text(CONFIGURATION.format(host=host, ports=ports, state=state))
        os.mknod(state / "gpu0", stat.S_IFCHR | 0o600, os.makedev(1, 3))
        (state / "gres.conf").write_text(f"Name=gpu File={state}/gpu0\n")
        patch.setenv("SLURM_CONF", str(state / "slurm.conf"))

        def start(*command):
            daemon = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)

        subprocess.run(["mungekey", "--create", f"--keyfile={state}/munge.key"], check=True)
        files = {"key-file": "munge.key", "socket": "munge.sock", "pid-file": "munged.pid", "seed-file": "seed"}
        start("munged", "--foreground", *(f"--{flag}={state / name}" for flag, name in files.items()))
        wait_until((state / "munge.sock").exists, "munged")
        start("slurmctld", "-D", "-c")
        start("slurmd", "-D", "-c")
        wait_until(lambda: slurm("sinfo", "--noheader", "--format=%t") == "idle", "the node")
        yield
