# @title Set-up: installs the course's package if it is missing or too old. Run it first.
def _set_up(wheel: str, version: str, needs: dict[str, str]) -> None:
    import importlib.metadata as metadata
    import re
    import site
    import subprocess
    import sys
    import tempfile
    from importlib import invalidate_caches
    from pathlib import Path

    def is_older(this: str, that: str) -> bool:
        return [*map(int, re.findall(r"\d+", this))] < [*map(int, re.findall(r"\d+", that))]

    def install(*arguments: str) -> None:
        command = [sys.executable, "-m", "pip", "install", "--quiet", *arguments]
        if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise RuntimeError(f"The set-up failed. Are you online? pip said:\n{done.stderr}")

    found = reversed([each for each in metadata.distributions() if each.name])
    have = {each.name.lower().replace("_", "-"): each.version for each in found}
    if not is_older(have.get("lfd-aides", "0"), version):
        return
    if old := [f"{n} {v}" for n, v in needs.items() if is_older(have.get(n, v), v)]:
        raise RuntimeError(f"This needs at least {', '.join(old)}. Upgrade, or use another Python.")
    if missing := [f"{name}>={least}" for name, least in needs.items() if name not in have]:
        with tempfile.TemporaryDirectory() as folder:
            pins = [f"{n}=={v}" for n, v in have.items() if re.fullmatch(r"[\d.]+(post\d+)?", v)]
            Path(folder, "pins").write_text("\n".join(pins), encoding="utf-8")
            install("--constraint", str(Path(folder, "pins")), *missing)  # so nothing is upgraded
    install("--no-deps", wheel)
    if site.ENABLE_USER_SITE and site.getusersitepackages() not in sys.path:
        sys.path.insert(0, site.getusersitepackages())  # where pip goes on a shared machine
    invalidate_caches()
    print("Updated. Now restart the kernel." if "lfd_aides" in sys.modules else "Installed.")
