"""Measure time and memory on generated input at and beyond the real corpora's sizes.

The reviews are IMDB's, repeated with a serial number, so the results say nothing about accuracy.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import pandas as pd

import sentlib
from sentlib.corpora.corpus import Corpus
from sentlib.models.zoo.contrastive_food import contrastive_food
from sentlib.models.zoo.gloword import gloword
from sentlib.runs.execute import execute
from sentlib.runs.workers import LocalWorker

SNAP_RECORD = (
    "product/productId: B{0:09}\nreview/userId: A{0}\nreview/profileName: name\x85{3}\nreview/helpfulness: 1/1\n"
    "review/score: {1}.0\nreview/time: 1303862400\nreview/summary: note: one\nreview/text: {2}\n\n"
)


def repeated(count: int, characters: int | None = None) -> pd.DataFrame:
    rows = Corpus.named("imdb").reviews()[["text", "label"]]
    rows = rows.assign(text=rows.text.str[:characters]).sample(count, replace=count > len(rows), random_state=0)
    return rows.assign(text=rows.text + [f" {number}" for number in range(count)])


def write_snap(path: Path, count: int = 568_454) -> None:
    """SNAP's format with its quirks: latin-1, the byte 0x85, colons in values, and names that spill onto a line."""
    with path.open("w", encoding="latin-1", errors="replace", newline="\n") as file:
        for number, text in enumerate(repeated(count, 440).text):
            file.write(SNAP_RECORD.format(number, 1 + number % 5, text, "\n spilt" * (number % 90_000 == 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "what", choices=["gloword", "food"], help="one epoch of GloWord, or of the food LSTM on SNAP's format"
    )
    parser.add_argument("--reviews", type=int, default=500_000, help="for gloword")
    parser.add_argument("--units", type=int, default=128)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / ("reviews.parquet" if given.what == "gloword" else "finefoods.txt")
        repeated(given.reviews).to_parquet(path) if given.what == "gloword" else write_snap(path)
        vectors = sentlib.Pretrained.named("en_core_web_lg")
        os.environ["SENTLIB_CACHE"] = scratch
        start = time.perf_counter()
        count = len(sentlib.read_reviews(path))
        print(f"Read {count:,} reviews in {time.perf_counter() - start:.1f} s", flush=True)
        spec = sentlib.Spec(
            model=gloword(units=given.units),
            corpus=Corpus.file(path),
            text=sentlib.Text("gloword"),
            vectors=(vectors, vectors),
        )
        if given.what == "food":
            spec = spec.but(
                model=contrastive_food(units=given.units),
                recipe="stems",
                vectors=(vectors.but(reduce_to=100),),
                batch_size=32,
            )
        worker, start = LocalWorker(), time.perf_counter()
        cost = worker(execute, spec.but(epochs=1)).facts.cost
        worker.stop()
    print(
        f"One epoch took {cost.train_seconds:.0f} s, and the whole run with its inputs "
        f"{time.perf_counter() - start:.0f} s"
    )
    print(f"The worker's peak memory was {cost.peak_megabytes:,.0f} MB")


if __name__ == "__main__":
    main()
