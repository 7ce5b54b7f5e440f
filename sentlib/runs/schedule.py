"""Share runs among workers: shared inputs first, then the longest run first, and timed runs last and alone."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from filelock import FileLock, Timeout
from tqdm import tqdm

from sentlib import files
from sentlib.errors import InputError, RunError
from sentlib.runs import checkpoint, inputs
from sentlib.runs.execute import execute, prepare
from sentlib.runs.forecast import forecast
from sentlib.runs.spec import Spec
from sentlib.runs.store import Store
from sentlib.runs.workers import Worker, pool
from sentlib.values import digest


def run(specs: Iterable[Spec], store: Store, workers: int | str | None = None, again: bool = False) -> int:
    """Train the specs that have no record, or all of them ``again``, and return how many were trained.

    A failure does not stop the other runs. It is raised at the end, once their records are stored.
    """
    wanted = [spec for key, spec in {spec.key: spec for spec in specs}.items() if again or key not in store]
    if not wanted:
        return 0
    seconds = forecast(wanted, store)
    wanted.sort(key=lambda spec: -seconds[spec.key])
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left"
    with tqdm(total=sum(seconds.values()), bar_format=layout, smoothing=0) as bar:
        batch = _Batch(store, again, wanted, seconds, bar)
        with pool(workers, len(wanted)) as hired:
            batch.share(batch.prepare, {_input_key(spec): spec for spec in wanted}.values(), hired)
            batch.share(batch.train, [spec for spec in wanted if not spec.timed], hired)
        # In a pool of their own, timed runs get the same cores however many other runs were missing.
        # Rivals take turns, so that a drift in the machine's speed does not favour one of them.
        if timed := sorted((spec for spec in wanted if spec.timed), key=lambda spec: spec.seed):
            with pool(workers, 1) as hired:
                batch.share(batch.train, timed, hired[:1])
    if batch.failures:
        raise batch.error()
    return batch.trained


def _input_key(spec: Spec) -> str:
    split = spec.split.key if any(map(inputs.depends_on_split, spec.vectors)) else None
    features = spec.features and spec.features.key
    return digest(
        spec.corpus.key, spec.text and spec.text.recipe, features, [source.key for source in spec.vectors], split
    )


@dataclass
class _Batch:
    store: Store
    again: bool
    specs: list[Spec]
    seconds: dict[str, float]
    bar: tqdm
    trained: int = 0
    running: dict[str, Spec] = field(default_factory=dict)
    ended: set[str] = field(default_factory=set)
    failures: dict[str, Exception] = field(default_factory=dict)

    def share(self, work: Callable[[Spec, Worker], bool], specs: Iterable[Spec], workers: list[Worker]) -> None:
        """Give each worker the next spec until none is left. A spec for which ``work`` says no goes to the back."""
        waiting = deque(specs)

        def drive(worker: Worker) -> None:
            while True:
                try:
                    spec = waiting.popleft()
                except IndexError:
                    return
                try:
                    if not work(spec, worker):
                        waiting.append(spec)
                except Exception as error:
                    self.failures[spec.key] = error
                    self.ended.add(spec.key)

        threads = [threading.Thread(target=drive, args=[worker], daemon=True) for worker in workers]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                while thread.is_alive():
                    thread.join(1)
                    self.show("Preparing inputs" if work == self.prepare else "Training")
        finally:
            waiting.clear()

    def prepare(self, spec: Spec, worker: Worker) -> bool:
        """Make a spec's shared inputs. If they cannot be made, every run that needs them has failed."""
        try:
            worker(prepare, spec)
        except InputError as error:
            self.failures |= {other.key: error for other in self.specs if _input_key(other) == _input_key(spec)}
        return True

    def train(self, spec: Spec, worker: Worker) -> bool:
        """Train a spec, unless another process holds it. Then its record will be there at the next try."""
        key = spec.key
        try:
            lock = FileLock(files.cache_folder("locks") / key).acquire(timeout=0)
        except Timeout:
            time.sleep(0.5)
            return False
        with lock:
            if key not in self.failures and (self.again or key not in self.store):
                if spec.timed:
                    worker.stop()
                self.running[key] = spec
                self.store.save(worker(execute, spec))
                worker(checkpoint.discard, key)
                self.trained += 1
        self.ended.add(key)
        return True

    def show(self, stage: str) -> None:
        """Move the bar by forecast time. It is redrawn only on a change, since notebooks keep every redraw."""
        ended = set(self.ended)
        shares = {
            k: checkpoint.epochs_done(k) / s.training.epochs for k, s in dict(self.running).items() if k not in ended
        }
        done = sum(self.seconds[key] * share for key, share in (shares | dict.fromkeys(ended, 1.0)).items())
        words = f"{stage}: {len(ended)} of {len(self.specs)} runs"
        if (done, words) != (self.bar.n, self.bar.desc):
            self.bar.n = min(done, self.bar.total)
            self.bar.set_description_str(words)

    def error(self) -> Exception:
        """One error for all the failures, with each distinct cause given once."""
        causes: dict[str, list[Spec]] = {}
        for spec in self.specs:
            if spec.key in self.failures:
                causes.setdefault(str(self.failures[spec.key]), []).append(spec)
        lines = [
            f"- {cause}\n  Runs: {'; '.join(map(str, specs[:3]))}{' and more' * (len(specs) > 3)}"
            for cause, specs in causes.items()
        ]
        kind = InputError if all(isinstance(error, InputError) for error in self.failures.values()) else RunError
        return kind("\n".join([f"{len(self.failures)} of {len(self.specs)} runs failed.", *lines]))
