"""Real workers, killed and raced."""

import os
import pickle
import subprocess
import sys
import time

import psutil
import pytest
from distributed import LocalCluster

from sentlib import RunError, Spec, estimator
from sentlib.cli import main
from sentlib.models.zoo.classical import bag_of_words
from sentlib.runs import checkpoint, workers
from sentlib.runs.schedule import run
from sentlib.runs.store import Store
from sentlib.runs.verify import difference


@estimator
def noted(task, log="", fault=""):
    from sklearn.dummy import DummyClassifier

    if fault == "crash":
        os._exit(9)
    if fault:
        raise ValueError(fault)
    with open(log, "a") as file:  # noqa: PTH123
        file.write(f"{task.seed}\n")
    time.sleep(0.7)
    return DummyClassifier()


def start(specs, store):
    """A process of its own, like a notebook's kernel."""
    code = "import pickle, sys; from sentlib.runs.schedule import run; run(*pickle.load(sys.stdin.buffer))"
    process = subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    )
    process.stdin.write(pickle.dumps((specs, store, 1)))
    process.stdin.close()
    return process


def test_a_killed_run_resumes_and_ends_bit_for_bit_the_same(spec, tmp_path, capsys):
    long, store = spec.but(epochs=60, seed=3), Store(tmp_path)
    process = start([long], store)
    while checkpoint.epochs_done(long.key) < 2:
        assert process.poll() is None
        time.sleep(0.01)
    children = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    psutil.wait_procs(children, timeout=5)
    assert children
    assert all(not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE for worker in children)
    assert not list(store)
    assert 2 <= checkpoint.epochs_done(long.key) < 60

    assert run([long], store) == 1
    assert run([long], store) == 0
    assert checkpoint.epochs_done(long.key) == 0
    assert main(["verify", long.key[:8], "--results", str(tmp_path)]) == 0
    assert "identical" in capsys.readouterr().out


def test_finished_epochs_are_not_trained_again(spec, monkeypatch):
    from sentlib.runs.execute import execute
    from sentlib.runs.networks import Network

    calls, original, each = [], Network.train_epoch, spec.but(seed=4)

    def interrupted(*arguments):
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(Network, "train_epoch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        execute(each)
    resumed = execute(each)
    assert len(calls) == each.training.epochs + 1
    assert difference(resumed, execute(each, "afresh")) == ""
    assert "accuracy was" in difference(resumed, execute(each.but(seed=5)))


def test_a_timed_run_gets_a_spare_core_among_other_runs_and_gives_the_same_bits(spec, tmp_path, monkeypatch):
    from sentlib.runs.execute import execute

    monkeypatch.setattr(workers.joblib, "cpu_count", lambda: 2)
    timed, store = spec.but(timed=True, layers="stock", epochs=1), Store(tmp_path)
    assert run([timed, Spec(model=bag_of_words(), corpus=spec.corpus)], store) == 2
    records = store.load(timed.key), execute(timed)
    assert [record.facts.environment["cores"] for record in records] == ["two cores", "one core"]
    assert difference(*records) == ""


def test_timed_rivals_take_turns(corpus, tmp_path):
    log = tmp_path / "log"
    rivals = noted(log=str(log)), noted(log=str(log), fault=None)
    run(
        [Spec(model=model, corpus=corpus, seed=seed, timed=True) for model in rivals for seed in (0, 1)],
        Store(tmp_path),
    )
    assert log.read_text().split() == list("0011")


def test_two_processes_train_each_run_once(corpus, tmp_path):
    log, store = tmp_path / "log", Store(tmp_path)
    specs = [Spec(model=noted(log=str(log)), corpus=corpus, seed=seed) for seed in range(6)]
    assert [process.wait() for process in [start(specs, store), start(specs, store)]] == [0, 0]
    assert sorted(log.read_text().split()) == list("012345")
    assert {store.load(key).facts.spec.seed for key in store} == set(range(6))


def test_failures_are_reported_and_stop_no_other_run(spec, tmp_path):
    good, store = Spec(model=bag_of_words(), corpus=spec.corpus), Store(tmp_path)
    bad = [
        good.but(model=noted(fault="crash")),
        good.but(model=noted(fault="no such luck")),
        spec.but(learning_rate=1e30),
    ]
    with pytest.raises(RunError, match="3 of 4 runs failed") as caught:
        run([*bad, good], store, workers=1)
    assert all(words in str(caught.value) for words in ("died with status 9", "no such luck", "diverged", bad[0].key))
    assert list(store) == [good.key]


def test_a_dask_cluster_hands_its_records_back_and_survives_a_crash(spec, tmp_path):
    specs = [spec.but(seed=9, epochs=1), *(Spec(model=bag_of_words(c=c), corpus=spec.corpus) for c in (1, 2, 3, 4))]
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert run(specs[:4], Store(tmp_path), workers=cluster.scheduler_address) == 4
        with pytest.raises(RunError, match=r"1 of 2 runs failed.\n- its worker died with status 9"):
            run([*specs, specs[1].but(model=noted(fault="crash"))], Store(tmp_path), cluster.scheduler_address)
    assert {Store(tmp_path).load(key).facts.key for key in Store(tmp_path)} == {each.key for each in specs}


def test_a_worker_is_reused_until_it_holds_too_much_memory():
    worker = workers.LocalWorker()
    first = worker(os.getpid)
    worker.spent_bytes = 0
    assert worker(os.getpid) == first != worker(os.getpid)
