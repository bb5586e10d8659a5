"""The wheel, away from the checkout."""

import re
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.lab import ROOT, Lab, client


@pytest.mark.drill
def test_the_wheel_serves_the_demo_with_its_templates_and_styles(tmp_path):
    def run(*command):
        subprocess.run(command, check=True, cwd=tmp_path, capture_output=True)

    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    python = tmp_path / "env/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))
    # Borrow the dependencies. Their folder's own .pth files, which point at the checkout, are not read.
    (next(tmp_path.glob("env/lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )

    lab = Lab(tmp_path / "home", [str(tmp_path / "env/bin/sumlab")])
    assert lab.run("shell", "-v", "0", "-c", "import annotate; print(annotate.__file__)").stdout.startswith(
        str(tmp_path)
    )
    with (
        lab.up("--demo") as site,
        client(site.url, follow_redirects=True) as web,
    ):
        web.get(site.setup_link)
        account = {"username": "lead", "password1": "a long pass 42", "password2": "a long pass 42"}
        home = web.post(
            site.setup_link, data=account | {"csrfmiddlewaretoken": web.cookies["csrftoken"]}
        ).text
        assert "24 imported" in home
        assets = re.findall(r'"(/static/[^"]+)"', home)
        assert len(assets) >= 4 and all(web.get(asset).status_code == 200 for asset in assets)
        writer, rater, results = re.findall(r'<a class="card" href="([^"]+)"', home)
        assert "Write short summaries of articles" in web.get(writer).text
        assert "Thank you for rating" in web.get(rater).text
        assert "These ratings are simulated" in web.get(results).text


@pytest.mark.drill
def test_the_light_wheel_has_the_same_files_and_no_model_library(tmp_path):
    wheels = []
    for source in (ROOT, ROOT / "light"):
        build = [
            sys.executable,
            "-m",
            "build",
            "--wheel",
            "--no-isolation",
            "--outdir",
            tmp_path / "out",
            source,
        ]
        subprocess.run(build, check=True, capture_output=True)
        (built,) = (tmp_path / "out").iterdir()
        wheels.append(zipfile.ZipFile(built.rename(tmp_path / built.name)))
    full, light = ({name for name in each.namelist() if ".dist-info/" not in name} for each in wheels)
    assert full == light
    (about,) = (wheels[1].read(name).decode() for name in wheels[1].namelist() if name.endswith("/METADATA"))
    assert re.search("Requires-Dist: torch.*extra == .models.", about) and "Requires-Dist: scipy" in about
