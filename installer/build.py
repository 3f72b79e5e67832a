"""Build the Windows setup program into dist/."""

import hashlib
import subprocess
from pathlib import Path, PureWindowsPath

import click

from installer.libraries import missing_libraries
from installer.payload import BUILD, HERE, ROOT, files_in, gather
from wcdesk import __version__

MAX_MEGABYTES = 100
PAYLOAD = BUILD / "payload"


def build(neural: bool, quick: bool) -> Path:
    gather(PAYLOAD, neural)
    if missing := missing_libraries(PAYLOAD / "runtime"):
        raise SystemExit(f"DLLs that are neither shipped nor part of Windows: {missing}")
    name = f"wcdesk-{__version__}{'-neural' if neural else ''}-setup.exe"
    setup = pack(PAYLOAD, (BUILD if quick else ROOT / "dist") / name, __version__, compress=not quick)
    digest = hashlib.sha256(setup.read_bytes()).hexdigest()
    setup.with_suffix(".sha256").write_text(f"{digest}  {setup.name}\n", encoding="ascii")
    megabytes = setup.stat().st_size / 1e6
    installed = sum(file.stat().st_size for file in files_in(PAYLOAD)) / 1e6
    print(f"{setup.relative_to(ROOT)}: {megabytes:.1f} MB, {installed:.0f} MB unpacked", flush=True)
    if not (neural or quick) and megabytes > MAX_MEGABYTES:
        raise SystemExit(f"The base setup program must stay within {MAX_MEGABYTES} MB.")
    return setup


def pack(payload: Path, setup: Path, version: str, compress: bool) -> Path:
    setup.parent.mkdir(parents=True, exist_ok=True)
    removals = BUILD / "removals.nsh"
    removals.write_text("\n".join(removal_script(payload)), encoding="utf-8")
    definitions = {
        "PAYLOAD": payload,
        "REMOVALS": removals,
        "SETUP": setup,
        "VERSION": version,
        "COMPRESS": int(compress),
    }
    options = [f"-D{name}={value}" for name, value in definitions.items()]
    subprocess.run(
        ["makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *options, HERE / "setup.nsi"], check=True
    )
    return setup


def removal_script(payload: Path) -> list[str]:
    """Delete each installed file by name and each folder only if empty, so that a project always stays."""

    def installed(path: Path) -> str:
        return "$INSTDIR\\" + str(PureWindowsPath(path.relative_to(payload))).replace("$", "$$")

    files = files_in(payload)
    lines = [f'Delete "{installed(file)}"' for file in files]
    for folder in sorted({file.parent / "__pycache__" for file in files if file.suffix == ".py"}):
        lines += [f'Delete "{installed(folder)}\\*.pyc*"', f'RMDir "{installed(folder)}"']
    folders = sorted((path for path in payload.rglob("*") if path.is_dir()), reverse=True)
    return lines + [f'RMDir "{installed(folder)}"' for folder in folders]


neural_option = click.option("--neural", is_flag=True, help="Include PyTorch.")
quick_option = click.option("--quick", is_flag=True, help="For trials: do not compress, and write to build/.")

if __name__ == "__main__":
    click.command(help=__doc__)(neural_option(quick_option(build)))()
