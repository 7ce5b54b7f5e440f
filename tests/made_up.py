"""Made-up input for the tests."""

import io
import tarfile

import numpy as np
import pandas as pd

CUES = {
    "negative": ["awful", "dull", "bad"],
    "neutral": ["okay", "fair", "average"],
    "positive": ["great", "lovely", "fine"],
}
FILLER = [
    f"{a}{b}" for a in ("film", "plot", "cast", "tea", "box") for b in ("", "ish", "like", "less", "ware", "work")
]


def reviews(count=300, classes=tuple(CUES)):
    rng, rows = np.random.default_rng(0), []
    for number in range(count):
        label = classes[number % len(classes)]
        words = [*rng.choice(FILLER, rng.integers(3, 9)), *rng.choice(list(CUES.values())[number % len(classes)], 2)]
        rows.append((f"{' '.join(rng.permutation(words))}, no. {number}", label))
    return pd.DataFrame(rows, columns=["text", "label"])


def write_reviews(path, **options):
    reviews(**options).to_csv(path, index=False)
    return path


def imdb_files():
    files = {
        "aclImdb/train/unsup/0_0.txt": "No label here",
        "aclImdb/train/urls_unsup.txt": "/title/tt9/usercomments\n",
    }
    for split in ("test", "train"):
        for kind, stars in (("pos", 8), ("neg", 2)):
            files |= {f"aclImdb/{split}/{kind}/{n}_{stars}.txt": f"A {kind} {split}\x85review {n}" for n in (10, 2, 0)}
            files[f"aclImdb/{split}/urls_{kind}.txt"] = "".join(
                f"/title/tt{stars}{n}/usercomments\n" for n in range(11)
            )
    return files


def write_archive(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return path
