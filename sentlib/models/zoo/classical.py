"""scikit-learn models: six classifiers over review vectors, and baselines over text."""

import importlib
import importlib.util
from typing import Any, Literal

from sentlib.models.model import Task, architecture

# The classes that scikit-learn-intelex speeds up with the same defaults.
_ACCELERATED = {
    "SVM": "svm.SVC",
    "random forest": "ensemble.RandomForestClassifier",
    "KNN": "neighbors.KNeighborsClassifier",
}
_STOCK = {
    "logistic regression": "linear_model.LogisticRegression",
    "naive Bayes": "naive_bayes.GaussianNB",
    "MLP": "neural_network.MLPClassifier",
}


@architecture("estimator", "means", revision=1, pace=0.4)
def classical(
    task: Task,
    kind: Literal["SVM", "random forest", "KNN", "logistic regression", "naive Bayes", "MLP"] = "SVM",
    hidden: tuple[int, ...] = (20, 20, 20),
) -> Any:
    """scikit-learn's defaults, so the SVM has an RBF kernel. ``hidden`` sizes the MLP."""
    library = "sklearnex" if kind in _ACCELERATED and importlib.util.find_spec("sklearnex") else "sklearn"
    module, name = (_ACCELERATED | _STOCK)[kind].split(".")
    model = getattr(importlib.import_module(f"{library}.{module}"), name)()
    wanted = {"random_state": task.seed, "hidden_layer_sizes": hidden} | (
        {"n_jobs": 1} if library == "sklearnex" else {}
    )
    return model.set_params(**{name: value for name, value in wanted.items() if name in model.get_params()})


@architecture("estimator", "text", revision=1, pace=0.7)
def bag_of_words(
    task: Task,
    kind: Literal["logistic regression", "NB-SVM", "NB-logistic", "SVM", "naive Bayes"] = "logistic regression",
    longest: int = 2,
    c: float | None = None,
) -> Any:
    """A linear model over the n-grams of up to ``longest`` words that occur in two training reviews or more.

    The two ``NB`` models weigh an n-gram's presence by its naive Bayes ratio. The others read TF-IDF. ``c`` is the
    inverse penalty: 1, or 10 for logistic regression, which TF-IDF's small values would otherwise leave underfitted.
    """
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    from sentlib.models.baselines import BayesWeights

    grams = {"ngram_range": (1, longest), "min_df": 2, "token_pattern": r"[\w']+|[!?]"}
    c = c or (10.0 if kind == "logistic regression" else 1.0)
    logistic = LogisticRegression(alpha=1 / c, max_iter=1000)
    linear = LinearSVC(C=c, random_state=task.seed) if kind.endswith("SVM") else logistic
    if kind.startswith("NB"):
        weighted = make_pipeline(BayesWeights(), linear)
        return make_pipeline(CountVectorizer(binary=True, **grams), OneVsRestClassifier(weighted))
    return make_pipeline(
        TfidfVectorizer(sublinear_tf=True, **grams), MultinomialNB() if kind == "naive Bayes" else linear
    )


@architecture("estimator", "text", revision=1, pace=0.01)
def majority(task: Task) -> Any:
    """Always answer the commonest training class."""
    from sklearn.dummy import DummyClassifier

    return DummyClassifier()


@architecture("estimator", "text", revision=1, pace=3.0)
def vader(task: Task) -> Any:
    """VADER's rules, with no training."""
    from sentlib.models.baselines import Vader

    return Vader()
