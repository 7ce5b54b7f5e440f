"""Where a study keeps its notebooks, reported numbers and records."""

import shutil
from pathlib import Path

from sentlib.errors import InputError

PACKAGE = Path(__file__).parent
PARTS = ("_config.yml", "book", "notebooks", "results", "docs")
LINKED = ("_config.yml", "notebooks", "docs")


def root() -> Path:
    """The study's folder: the working folder or the nearest above it, or else the checkout that holds sentlib."""
    for folder in (Path.cwd(), *Path.cwd().parents, PACKAGE.parent):
        if (folder / "book" / "_toc.yml").is_file():
            return folder
    raise InputError("This is not a study's folder. Go to one, or lay one out with: sentlib init DIR")


def init(target: Path) -> None:
    """Copy the study, records included, into a new or empty folder."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} already exists and is not an empty folder.")
    source = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
    target.mkdir(parents=True, exist_ok=True)
    shutil.copy(source / "_config.yml", target)
    for part in PARTS[1:]:
        skipped = shutil.ignore_patterns("_build", ".*", *(LINKED if part == "book" else ()))
        shutil.copytree(source / part, target / part, ignore=skipped)
    for name in LINKED:
        (target / "book" / name).symlink_to(Path("..") / name)
    (target / ".gitignore").write_text("book/_build/\n/local/\n.ipynb_checkpoints/\n*.partial\n")
