import os
import shutil
import subprocess

import pytest
from scripted import REPOSITORY


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_a_clone_installs_on_each_kind_of_machine_with_the_aligner_where_it_exists(tmp_path):
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, tmp_path)
    aligns = {
        "aarch64-manylinux_2_31": True,
        "aarch64-apple-darwin": True,
        "x86_64-apple-darwin": False,
        "windows": True,
    }
    for platform, expected in aligns.items():
        command = ["uv", "sync", "--dry-run", "--python-platform", platform]
        environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (result.returncode, "+ whisperx" in result.stderr) == (0, expected), result.stderr[-500:]
