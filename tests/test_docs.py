"""Every example in the README, the manual and the docstrings runs, and prints what it is shown to print."""

import doctest
import importlib
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from infosift.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("src/**/*.py"))
    if ">>>" in path.read_text("utf-8")
]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture
def scratch_root(tmp_path, monkeypatch):
    """Looks like the root of the repository, but takes whatever the examples write."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "docs").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


def run_python(block, namespace, place):
    if ">>>" not in block:
        exec(compile(block, place, "exec"), namespace)
        return
    examples = doctest.DocTestParser().get_doctest(block, {}, place, place, 0)
    examples.globs = namespace
    report = []
    failed, _ = doctest.DocTestRunner(optionflags=LOOSELY).run(examples, out=report.append, clear_globs=False)
    assert not failed, "".join(report)


def run_command(line, capsys):
    """Its exit status and all that it prints. Only a line that needs a shell pays for a new process."""
    if re.search(r"[|<>;&*]", line):
        done = subprocess.run(line, shell=True, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr
    capsys.readouterr()
    with pytest.raises(SystemExit) as ending:
        main(shlex.split(line, comments=True)[1:])
    return ending.value.code, "".join(capsys.readouterr())


def run_console(block, capsys):
    """A page may leave out lines of the output, or write ... for a part of one."""
    for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        line, *shown = step.splitlines()
        if not re.search(r"(^|\| )infosift ", line):
            continue
        status, printed = run_command(line, capsys)
        refused = any(text.startswith("Error:") for text in shown)
        allowed = {2} if refused else {0, 1} if "--fail-on-change" in line else {0}
        assert status in allowed, f"{line}\n{printed}"
        for text in shown:
            found = doctest.OutputChecker().check_output(
                f"...{text.strip().rstrip('.')}...", printed, LOOSELY
            )
            assert found, f"{line}\ndoes not print\n{text}\nbut\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_examples_of_a_page(page, scratch_root, capsys):
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in re.finditer(r"^```(python|pycon|console)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if block[1] == "console":
            run_console(block[2], capsys)
        else:
            run_python(block[2], namespace, f"{page.name}, line {text[: block.end(1)].count(chr(10)) + 1}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_links_of_a_page_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, section in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not section or section in sections_of(target), f"{path}#{section}"


def sections_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_in_docstrings(module, scratch_root):
    failed, attempted = doctest.testmod(importlib.import_module(module), optionflags=LOOSELY)
    assert attempted and not failed
