"""What is drawn and logged from records."""

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

from sentlib import report
from sentlib.runs.execute import execute
from sentlib.runs.group import Runs


def test_tensorboard_reads_back_a_runs_history(spec, tmp_path):
    record = execute(spec)
    runs = Runs([[spec]], lambda _: record)
    report.tensorboard({"80/20 CBOW": runs}, str(tmp_path / "logs"))
    log = EventAccumulator(str(tmp_path / "logs" / "80-20 CBOW" / spec.key)).Reload()
    for part in ("train", "validation"):
        for metric in ("accuracy", "loss"):
            events = log.Tensors(f"{part}/{metric}")
            assert [event.step for event in events] == list(range(1, spec.training.epochs + 1))
            values = [make_ndarray(event.tensor_proto) for event in events]
            np.testing.assert_allclose(values, runs.history(part, metric)[0], rtol=1e-6)
