# SPDX-License-Identifier: MIT
"""The recipes' own commands, run offline with glibc and a sysroot. No image builder runs here."""
import hashlib
import os
import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

from main_job import do_main_job
from product import AUXTAP, BUILD, BUILD_TIMEOUT, ROOT, make, run

pytestmark = pytest.mark.slow
HOST_BOARD = AUXTAP.resolve().parent.name
WORK = BUILD / "image"
LAYER = ROOT / "board/packaging/yocto"
RECIPE = LAYER / "recipes-kernel/auxtap/auxtap_git.bb"

# What Buildroot would define. $(@D) is the package's folder.
BUILDROOT = """
qstrip = $(subst ",,$(1))
include $(BR2_EXTERNAL_AUXTAP_PATH)/external.mk
{root}/.stamp_target_installed:
\t$(AUXTAP_BUILD_CMDS)
\t$(AUXTAP_INSTALL_TARGET_CMDS)
\t$(AUXTAP_INSTALL_INIT_SYSTEMD)
\t$(AUXTAP_INSTALL_INIT_SYSV)
"""


@pytest.fixture(scope="module")
def toolchain():
    sysroot = make("-s", "stock-sysroot").stdout.splitlines()[-1]
    return {"CC": f"gcc --sysroot={sysroot}", "AR": "ar", "CFLAGS": "-Og -g0",
            "CPPFLAGS": "-D_FORTIFY_SOURCE=2", "LDFLAGS": "-Wl,--hash-style=sysv"}


def offline(*words, **variables):
    run("unshare", "--net", *words, env={"PATH": os.environ["PATH"], **variables},
        timeout=BUILD_TIMEOUT)
    assert not (WORK / "cache").exists()


def test_the_buildroot_package_builds_a_binary_that_works_under_its_filter(start, toolchain):
    target = Path("target").resolve()
    Path("Makefile").write_text(BUILDROOT.format(root=ROOT))
    options = shlex.join(f"{name}={value}" for name, value in toolchain.items())
    offline("make", f"-j{os.cpu_count()}",
            f"BR2_EXTERNAL_AUXTAP_PATH={ROOT}/board/packaging/buildroot",
            f'BR2_PACKAGE_AUXTAP_BOARD="{HOST_BOARD}"', f"TARGET_DIR={target}", "INSTALL=install",
            f"TARGET_CONFIGURE_OPTS={options} BUILD={WORK}")
    assert os.access(target / "etc/init.d/S60auxtap", os.X_OK)
    assert (target / "usr/lib/systemd/system/auxtap@.service").exists()

    program = target / "usr/bin/auxtap"
    elf = run("readelf", "-WdSs", program).stdout
    for honoured in "libc.so.6", "snprintf_chk", " .hash", ".symtab", "mbedtls_ssl_tls12":
        assert honoured in elf
    assert ".debug_info" not in elf

    do_main_job(start, program, record_under=("strace", "-f", "-o", "calls"))
    calls = Path("calls").read_text()
    assert calls.count("SECCOMP_MODE_FILTER") == 2
    assert not re.findall(r".*EPERM.*", calls.split("SECCOMP_MODE")[-1])


def test_the_yocto_recipe_installs_what_it_packages(toolchain):
    recipe = RECIPE.read_text().replace("\\\n", "")
    assert f"md5={hashlib.md5((ROOT / 'LICENSE').read_bytes()).hexdigest()}" in recipe
    arguments = re.search(r'^EXTRA_OEMAKE = "(.*)"', recipe, re.M)[1].replace("'", '"')
    tasks = "".join(re.findall(r"^do_\w+\(\) {\n.*?^}\n", recipe, re.M | re.S))
    image = Path("image").resolve()
    script = f'oe_runmake() {{ make {arguments} "$@"; }}\n{tasks}do_compile\ndo_install'
    offline("sh", "-ec", script, S=ROOT, B=WORK, D=image, AUXTAP_BOARD=HOST_BOARD, BUILD_CC="gcc",
            prefix="/usr", systemd_system_unitdir="/lib/systemd/system", **toolchain)
    assert "the system's libc" in run(image / "usr/bin/auxtap", "--version").stdout
    unit = re.search(r'^SYSTEMD_SERVICE:\S+ = "(.*)"', recipe, re.M)[1]
    assert (image / "lib/systemd/system" / unit).exists()
    assert "AUXTAP COLLECT" in (image / "usr/share/man/man1/auxtap.1").read_text()


def setting(path, name):
    found = re.search(rf'^{re.escape(name)} [:+?]*= "(.*)"', path.read_text(), re.M)
    return found and found[1]


def test_the_layer_passes_the_checks_of_todays_core():
    """BitBake needs a series in common with the core, and insane.bbclass an S without WORKDIR."""
    series = setting(LAYER / "conf/layer.conf", "LAYERSERIES_COMPAT_auxtap").split()
    assert {"scarthgap", "whinlatter", "wrynose", "blacksail"} <= set(series)
    assert setting(RECIPE, "S") is None
    assert "destsuffix=${BP}" in setting(RECIPE, "SRC_URI").split(";")


@pytest.mark.parametrize("classes, wanted, added", [
    (["kernel", "kernel-yocto"], "1", True), (["kernel", "kernel-yocto"], "0", False),
    (["allarch"], "1", False)])
def test_the_layer_gives_kernels_the_fragment_and_linux_firmware_none(classes, wanted, added):
    patterns = setting(LAYER / "conf/layer.conf", "BBFILES").replace("${LAYERDIR}/", "").split()
    [append] = [path for pattern in patterns for path in LAYER.glob(pattern)
                if path.name == "linux-%.bbappend"]
    bb = SimpleNamespace(data=SimpleNamespace(inherits_class=lambda name, _: name in classes))
    d = SimpleNamespace(getVar={"AUXTAP_KERNEL_CONFIG": wanted}.get)
    uris = eval(setting(append, "SRC_URI:append")[len("${@"):-1], {"bb": bb, "d": d})
    assert uris == " file://auxtap.cfg" * added
    folder = setting(append, "FILESEXTRAPATHS:prepend").replace("${THISDIR}", str(append.parent))
    fragment = Path(folder.rstrip(":"), "auxtap.cfg").read_text().split()
    assert {"CONFIG_PERF_EVENTS=y", "CONFIG_FTRACE=y",
            "CONFIG_ENABLE_DEFAULT_TRACERS=y"} <= set(fragment)
