"""Installs conda-forge packages. Arguments: PREFIX DOWNLOADS SPEC..."""

import asyncio
import os
import sys
from pathlib import Path

import rattler  # type: ignore[import-not-found, unused-ignore]


async def main(prefix: Path, downloads: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        target_prefix=prefix,
        cache_dir=downloads / "packages",
        show_progress=False,
    )


asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
# Skips the interpreter's shutdown, which can crash while rattler's threads still run.
os._exit(0)
