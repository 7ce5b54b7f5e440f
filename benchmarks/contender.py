"""Time one contender on one workload, and print the seconds: ``contender.py WORKLOAD NAME REVIEWS LIMIT``."""

import os
import re
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from sentlib.corpora.corpus import Corpus
from sentlib.runs import inputs
from sentlib.runs.batches import Batcher
from sentlib.runs.encoder import Encoder
from sentlib.runs.execute import labelled
from sentlib.runs.networks import Network
from sentlib.study.best import best_specs
from sentlib.study.parameters import Common
from sentlib.study.setting import Setting
from sentlib.text.recipes import RECIPES, STOP_WORDS

NETWORKS = {"gloword": 600, "mbi_grumconv": 300, "bilstm_attention": 500, "contrastive_food": 100}
TRAINERS = ["Keras", "Keras with length batching", "PyTorch float32", "PyTorch bfloat16"]
PEERS = dict.fromkeys([*NETWORKS, "prediction"], TRAINERS) | {
    "text cleaning": ["re.sub for each step", "one re.findall"],
    "SVM": ["scikit-learn"],
}
SVM_ROWS = 20_000
Work = Callable[[], Any]


def network(workload: str, name: str, count: int) -> tuple[Work, Work]:
    """A warm-up and a whole epoch, batching included. Word vectors are random, since their values cost no time."""
    model = "gloword" if workload == "prediction" else workload
    spec = best_specs(Setting(Common()))[model]
    corpus = Corpus.named("finefoods-sample").but(words=(50, 500)) if model == "contrastive_food" else spec.corpus
    assert spec.text
    tokens, (classes, y), rng = inputs.tokens(corpus, spec.text), labelled(corpus.reviews()), np.random.default_rng(0)
    vocabulary = tokens.vocabulary(np.arange(len(y)), spec.text.max_words)
    x, rows = tokens.encode(vocabulary, spec.text.max_tokens), rng.permutation(len(y))
    embedding = 0.3 * rng.standard_normal((len(vocabulary) + 2, NETWORKS[model]), np.float32)
    embedding[:2] = 0
    batcher = Batcher(spec.training.batch_size, by_length=name != "Keras")
    learner: Any
    if name == "sentlib":
        learner = Network.build(Encoder(spec, vocabulary, embedding), len(classes)).learner
    elif name.startswith("Keras"):
        import keras_peers

        learner = keras_peers.learner(model, embedding)
    else:
        import torch_peers

        learner = torch_peers.Learner(model, embedding, bfloat16="bfloat16" in name)

    def work(rows: Any) -> Any:
        if workload == "prediction":
            return batcher.apply(learner.predict, x[rows])
        return learner.train_epoch(batcher.pairs(x, y, batcher.shuffled(x, rows, rng)), rng)

    return lambda: work(rows[-spec.training.batch_size :]), lambda: work(rows[:count])


def cleaning(name: str) -> tuple[Work, Work]:
    """GloWord's recipe on all of IMDB, from raw text to tokens."""
    texts = Corpus.named("imdb").reviews().text.tolist()

    def stepwise(text: str) -> list[str]:
        text = re.sub(r"\s+", " ", re.sub(r"\b[a-zA-Z]\b", " ", re.sub("[^a-zA-Z]", " ", text)))
        return [word for word in text.lower().split() if word not in STOP_WORDS]

    def at_once(text: str) -> list[str]:
        return [word for word in re.findall("[a-z]{2,}", text.lower()) if word not in STOP_WORDS]

    each = stepwise if "sub" in name else at_once
    clean = RECIPES["gloword"] if name == "sentlib" else lambda texts: list(map(each, texts))
    return lambda: clean(texts[:100]), lambda: clean(texts)


def svm(name: str) -> tuple[Work, Work]:
    """Fit an RBF SVM to review vectors of 150, from latent semantic analysis, and score a ninth as many."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.preprocessing import minmax_scale
    from sklearn.svm import SVC

    spec = best_specs(Setting(Common()))["review_features"]
    assert spec.text
    rows = np.random.default_rng(0).permutation(spec.corpus.rows)[: SVM_ROWS * 10 // 9]
    counts = inputs.tokens(spec.corpus, spec.text).matrix()[rows]
    counts.sum_duplicates()
    weighted = TfidfTransformer().fit_transform(counts[:, counts.sum(axis=0) >= 20])
    x = minmax_scale(TruncatedSVD(150, n_iter=1, random_state=0).fit_transform(weighted)).astype(np.float32)
    y = labelled(spec.corpus.reviews())[1][rows]
    model = spec.model.build(Encoder(spec).task(2)) if name == "sentlib" else SVC()
    return (
        lambda: model.fit(x[:200], y[:200]),
        lambda: model.fit(x[:SVM_ROWS], y[:SVM_ROWS]).decision_function(x[SVM_ROWS:]),
    )


def give_up() -> None:
    print("inf", flush=True)
    os._exit(0)


def main(workload: str, name: str, count: str, limit: str) -> None:
    if name.startswith("PyTorch"):
        os.environ["KERAS_BACKEND"] = "torch"
    other = {"text cleaning": cleaning, "SVM": svm}.get(workload)
    for work in other(name) if other else network(workload, name, int(count)):
        timer = threading.Timer(float(limit) or threading.TIMEOUT_MAX, give_up)
        timer.daemon = True
        timer.start()
        start = time.perf_counter()
        work()
        seconds = time.perf_counter() - start
        timer.cancel()
    print(f"{seconds:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
