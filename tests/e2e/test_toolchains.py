"""Toolchains that lie elsewhere, lack a part, or change under a running daemon."""

import shutil
import subprocess
import sysconfig
import threading
from pathlib import Path

import pytest

from harness import REPO, SUM_CPP, SUM_PYTHON, Daemon

USUAL_CPP = "#include <bits/stdc++.h>\nint main() { long long a, b; std::cin >> a >> b; std::cout << a + b; }"
pytestmark = pytest.mark.heavy


@pytest.fixture
def judge():
    with Daemon("/var/tmp") as daemon:  # a sandbox has a /tmp of its own
        daemon.bank.add("sum")
        yield daemon


def own_compiler(daemon):
    """A g++ in a prefix of its own, whose files are links to the system's. Returns its config and parts."""
    prefix = daemon.root / "gcc"
    driver = Path("/usr/bin/g++").resolve()
    (prefix / "bin").mkdir(parents=True)
    shutil.copy(driver, prefix / "bin" / "g++")
    for question in "-print-prog-name=cc1plus", "-print-libgcc-file-name":
        folder = Path(subprocess.check_output([driver, question], text=True).strip()).parent
        (prefix / folder.relative_to("/usr")).mkdir(parents=True, exist_ok=True)
        for part in folder.iterdir():
            if part.exists() and not (link := prefix / part.relative_to("/usr")).exists():
                link.symlink_to(part.resolve())
    (prefix / "include").mkdir()
    for part in "c++", sysconfig.get_config_var("MULTIARCH"):
        (prefix / "include" / part).symlink_to(Path("/usr/include", part))
    config = {"languages": {"cpp": {"program": str(prefix / "bin" / "g++")}, "python3": {"enabled": False}}}
    return config, next(prefix.rglob("cc1plus"))


def own_python(daemon):
    prefix = daemon.root / "python"
    (prefix / "bin").mkdir(parents=True)
    shutil.copy("/usr/bin/python3", prefix / "bin")
    library = Path(sysconfig.get_path("stdlib"))
    shutil.copytree(library, prefix / "lib" / library.name, symlinks=True,
                    ignore=shutil.ignore_patterns("*.a"))
    return {"languages": {"python3": {"program": str(prefix / "bin" / "python3")}, "cpp": {"enabled": False}}}


def test_links_out_of_a_toolchains_folders_are_followed(judge):
    """As Debian 13's kernel headers are links into /usr/lib/linux."""
    config, _ = own_compiler(judge)
    for name, text in {"elsewhere/real.h": "#define TWO 2\n", "elsewhere/unlinked.h": ""}.items():
        (judge.root / name).parent.mkdir(exist_ok=True)
        (judge.root / name).write_text(text)
    include = judge.root / "gcc" / "include"
    (include / "linked.h").symlink_to("../../elsewhere/real.h")
    (include / "answers").symlink_to(judge.bank.data_dir)
    (include / "settings").symlink_to("/etc")
    client = judge.start(config).client()
    assert client.submit("sum", f'#include "{include}/linked.h"\n' + USUAL_CPP, "cpp")["score"] == 100
    for path in (judge.root / "elsewhere/unlinked.h", include / "answers/sum/sum1.ans",
                 include / "settings/hosts"):
        assert "No such file" in client.run_test("sum", f'#include "{path}"\n', "cpp")["compile_output"]


def test_a_compiler_without_the_usual_headers_stops_the_start(judge):
    config, _ = own_compiler(judge)
    broken = judge.root / "broken"
    broken.mkdir()
    (broken / "thread").write_text("#include <absent_from_this_host.h>\n")
    config["languages"]["cpp"].update(compiler_options=f"-static -I{broken}", mounts=[str(broken)])
    assert "absent_from_this_host.h" in judge.failed_start(config)


@pytest.mark.parametrize("options", [None, "-O1 -static"])
def test_a_removed_compiler_uses_no_attempt_and_a_restored_one_works(judge, options):
    judge.bank.add("sum", compiler_options=options)
    config, proper = own_compiler(judge)
    client = judge.start(config).client()
    target = proper.readlink()
    proper.unlink()
    reply = client.submit("sum", SUM_CPP, "cpp")
    assert reply.get("machine_failure") and client.submits_remaining("sum") == 3, reply
    checks = judge.socket_client().call("doctor")["checks"]
    assert [check["level"] for check in checks if check["name"] == "runtime cpp"] == ["error"]
    proper.symlink_to(target)
    assert client.submit("sum", SUM_CPP, "cpp")["score"] == 100
    assert client.submit("sum", "not C++", "cpp")["final_status"] == "CE"


def test_an_upgraded_compiler_is_taken_up(judge):
    config, proper = own_compiler(judge)
    client = judge.start(config).client()
    newer = judge.root / "newer" / "cc1plus"
    newer.parent.mkdir()
    shutil.copy(proper, newer)
    proper.unlink()
    proper.symlink_to(newer)
    assert client.submit("sum", USUAL_CPP, "cpp")["score"] == 100
    assert "the files of cpp have changed" in judge.stderr


def test_a_compiler_behind_a_link_can_be_swapped(judge):
    config, _ = own_compiler(judge)
    current = judge.root / "current"
    current.symlink_to("gcc")
    config["languages"]["cpp"]["program"] = str(current / "bin" / "g++")
    client = judge.start(config).client()
    shutil.copytree(judge.root / "gcc", judge.root / "next", symlinks=True)
    shutil.rmtree(judge.root / "gcc")
    current.unlink()
    current.symlink_to("next")
    assert client.submit("sum", SUM_CPP, "cpp")["score"] == 100


def test_a_program_runs_with_the_library_that_it_was_linked_with(judge):
    folder = judge.root / "library"
    folder.mkdir()

    def install(function):
        subprocess.run(["g++", "-shared", "-x", "c++", "-", "-o", folder / "new"], check=True, text=True,
                       input=f"int {function}() {{ return 0; }}")
        (folder / "new").rename(folder / "libown.so")
        return f"int {function}(); int first = {function}();\n" + SUM_CPP
    judge.bank.add("sum", compiler_options=f"-L{folder} -Wl,-rpath,{folder} -lown")
    code = install("old")
    client = judge.start({"languages": {"cpp": {"mounts": [str(folder)]}}}).client()
    assert client.submit("sum", code, "cpp")["score"] == 100
    assert client.submit("sum", install("added"), "cpp")["score"] == 100


def test_a_mount_that_never_stops_changing_leaves_a_ce_standing(judge):
    (judge.root / "busy").mkdir()
    (judge.root / "busy" / "log").touch()
    client = judge.start({"languages": {"cpp": {"mounts": [str(judge.root / "busy")]}}}).client()
    done = threading.Event()

    def scribble():
        while not done.wait(0.05):
            (judge.root / "busy" / "log").touch()
    threading.Thread(target=scribble).start()
    try:
        assert client.submit("sum", "not C++", "cpp")["final_status"] == "CE"
    finally:
        done.set()


def test_a_change_drops_no_mount_that_only_root_can_reach(judge):
    module = judge.root / "closed" / "module"
    module.mkdir(parents=True)
    module.parent.chmod(0o700)
    (module / "value").touch()
    client = judge.start({"user": "nobody", "languages": {"python3": {"mounts": [str(module)]}}}).client()
    (module / "other").touch()
    assert "goes on with" in str(judge.socket_client().call("doctor"))
    assert client.submit("sum", f"open('{module}/value')\n" + SUM_PYTHON)["score"] == 100


def test_a_runtime_with_wide_mounts_and_a_bare_allow_list_works_and_is_warned_of(judge):
    runtimes = shutil.copytree(REPO / "runtimes", judge.root / "runtimes")
    table = runtimes / "syscalls" / "program.yaml"
    table.write_text(table.read_text().replace("otherwise: ENOSYS", ""))
    python = runtimes / "python3.yaml"
    python.write_text(python.read_text().replace("    - /dev/zero\n", "    - /lib/*-linux-gnu\n"))
    judge.start({"paths": {"runtimes_dir": str(runtimes)}, "sandbox": {"largest_copy_mb": 100}})
    assert judge.client().submit("sum", SUM_PYTHON)["score"] == 100
    assert "no `otherwise`" in judge.stderr and "-linux-gnu with the host" in judge.stderr


@pytest.mark.parametrize("gone", ["*", "lib/*/decimal.py"])
def test_a_removed_python_goes_on_from_its_copy(judge, gone):
    client = judge.start(own_python(judge)).client()
    for path in (judge.root / "python").glob(gone):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    code = "import decimal, sqlite3\n" + SUM_PYTHON
    assert client.submit("sum", code)["score"] == 100
    checks = judge.socket_client().call("doctor")["checks"]
    assert [check["level"] for check in checks if check["name"] == "runtime python3"] == ["warning"]
    assert client.submit("sum", code + "# again")["score"] == 100


def test_a_mounted_module_gets_the_libraries_that_it_needs(judge):
    (judge.root / "module").mkdir()
    module = judge.root / "module" / "libuses_gomp.so"
    subprocess.run(["g++", "-shared", "-fPIC", "-x", "c", "-", "-o", module, "-lgomp"], check=True, text=True,
                   input="int omp_get_thread_num(void); int first(void) { return omp_get_thread_num(); }")
    client = judge.start({"languages": {"python3": {"mounts": [str(module.parent)]}}}).client()
    code = f"import ctypes\nassert ctypes.CDLL('{module}').first() == 0\n" + SUM_PYTHON
    assert client.submit("sum", code)["score"] == 100


@pytest.mark.parametrize("options", ["-O2", "-fopenmp", "-fsanitize=address,undefined"])
def test_a_dynamic_program_gets_the_libraries_of_its_options(judge, options):
    judge.bank.add("sum", compiler_options=options)
    code = SUM_CPP + "#ifdef _OPENMP\n#include <omp.h>\nint first = omp_get_thread_num();\n#endif\n"
    assert judge.start().client().submit("sum", code, "cpp")["score"] == 100
