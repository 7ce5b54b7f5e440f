"""Each paper's best model under its own protocol, for the chapters and benchmarks that compare papers."""

from sentlib.features.choice import Features
from sentlib.models.zoo.bilstm_attention import bilstm_attention
from sentlib.models.zoo.classical import classical
from sentlib.models.zoo.contrastive_food import contrastive_food
from sentlib.models.zoo.gloword import gloword
from sentlib.models.zoo.mbi_grumconv import mbi_grumconv
from sentlib.runs.spec import Spec, Training
from sentlib.runs.splits import Split
from sentlib.study.setting import Setting
from sentlib.text.recipes import Text
from sentlib.vectors.sources import Word2Vec

ADDED_FEATURES = ("PE", "NE", "Ang", "Sad", "Clout", "CLI", "Dic")
# The clean protocol: no test text occurs in training, and validation data chooses the epoch.
OFFICIAL = Split(kind="official", validation=0.1, distinct=True)


def best_specs(setting: Setting, vector_folder: str | None = None) -> dict[str, Spec]:
    """The specs by notebook name. Under ``quick`` the networks read 32 tokens, for one epoch."""
    corpus = setting.corpus
    specs = {
        "gloword": Spec(
            model=gloword(),
            corpus=corpus,
            text=Text("gloword"),
            vectors=(setting.glove(300, vector_folder), setting.google_news(vector_folder)),
        ),
        "mbi_grumconv": Spec(
            model=mbi_grumconv(),
            corpus=corpus,
            text=Text("letters", max_tokens=300),
            vectors=(Word2Vec(size=300, labelled="all"),),
            split=Split(validation=0.1),
            training=Training(epochs=20, stop_after=5, cut_after=5),
        ),
        "review_features": Spec(
            model=classical(),
            corpus=corpus,
            text=Text("alphanumeric"),
            vectors=(Word2Vec(size=150, window=10, labelled="all"),),
            features=Features.all().but(columns=ADDED_FEATURES),
            split=Split(kind="folds", folds=10, stratify=True, validation=0),
        ),
        "bilstm_attention": Spec(
            model=bilstm_attention(),
            corpus=corpus,
            text=Text("words", max_tokens=500, max_words=10_000),
            vectors=(Word2Vec(size=500, unlabelled=True),),
            split=Split(kind="official"),
            training=Training(epochs=25),
        ),
        "contrastive_food": Spec(
            model=contrastive_food(),
            corpus=corpus,
            text=Text("stems"),
            vectors=(Word2Vec(size=100),),
            split=Split(validation=0.1),
            training=Training(epochs=15, batch_size=32),
        ),
    }
    if setting.quick:
        specs |= {
            name: spec.but(epochs=1, max_tokens=32, batch_size=32)
            for name, spec in specs.items()
            if spec.model.kind == "network"
        }
    return specs


def official(spec: Spec) -> Spec:
    """Move a spec to the clean protocol, in which word vectors see no test review."""
    barred = [
        s.but(labelled="non-test") if isinstance(s, Word2Vec) and s.labelled == "all" else s for s in spec.vectors
    ]
    return spec.but(split=OFFICIAL, vectors=tuple(barred))
