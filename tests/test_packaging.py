import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import newsloom

ROOT = Path(__file__).parent.parent


def test_an_installed_wheel_holds_every_file_and_runs_from_another_folder(tmp_path):
    target, source = tmp_path / "site", Path(newsloom.__file__).parent
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target, ROOT]
    subprocess.run(install, check=True)

    def files(folder):
        found = [path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
        return {path.relative_to(folder) for path in found}

    assert files(target / "newsloom") == files(source)
    # Lends it the compiled kernels. Without `site`, the editable install is out of sight.
    shutil.copytree(source, target / "newsloom", dirs_exist_ok=True)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(target), *site.getsitepackages()])}
    command = [sys.executable, "-S", target / "bin" / "newsloom", "run", "--example"]
    result = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
    )
    assert "Ferry Marisol" in result.stdout
