"""Choose the layers and the precision that suit the device at hand."""

from contextlib import suppress
from typing import Any

import keras

from sentlib.models.kernels import threads
from sentlib.models.layers import Convolution, Recurrent


def gpu() -> str | None:
    """The name of the GPU that Keras's backend would use."""
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        found = [
            tf.config.experimental.get_device_details(d).get("device_name", "GPU")
            for d in tf.config.list_physical_devices("GPU")
        ]
    elif keras.backend.backend() == "jax":
        import jax

        found = [device.device_kind for device in jax.devices() if device.platform == "gpu"]
    else:
        import torch

        found = [torch.cuda.get_device_name()] if torch.cuda.is_available() else []
    return next(iter(found), None)


def start(layers: str, seed: int) -> dict[str, str]:
    """Reset Keras for a new model, and say what will run. ``layers`` is ``fast`` or ``stock``."""
    backend, device = keras.backend.backend(), gpu()
    kernels = layers == "fast" and backend == "tensorflow" and not device
    if backend == "tensorflow":
        import tensorflow as tf

        # A sum depends on how it is shared among threads, so only whole operations run side by side.
        # The setting is fixed once TensorFlow has started.
        with suppress(RuntimeError):
            tf.config.threading.set_intra_op_parallelism_threads(1)
            tf.config.threading.set_inter_op_parallelism_threads(threads.count())
        # Around the kernels there is too little graph to repay the seconds that optimizing it takes.
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": kernels})
    keras.backend.clear_session(free_memory=False)
    # PyTorch runs each operation from Python, so the casts of mixed precision cost it more than they save.
    precision = "mixed_float16" if device and layers == "fast" and backend != "torch" else "float32"
    keras.config.set_dtype_policy(precision)
    keras.utils.set_random_seed(seed)
    return {
        "backend": backend,
        "device": device or "CPU",
        "precision": precision,
        "layers": "kernels" if kernels else "stock",
    }


def rounds_products(model: Any) -> bool:
    """Whether a model's matrix products are in bfloat16. Only the kernels' are, and a model may use none."""
    # Keras's public ``layers`` misses those that a user's own layer holds.
    if not any(isinstance(layer, Recurrent | Convolution) and layer.fast for layer in model._flatten_layers()):
        return False
    from sentlib.models.kernels import products

    return bool(products.routine())


def adam(learning_rate: float, kernels: bool) -> Any:
    """Adam with Keras's defaults, in its one-pass form beside the CPU kernels."""
    if kernels:
        from sentlib.models.kernels.adam import FusedAdam

        return FusedAdam(learning_rate)
    return keras.optimizers.Adam(learning_rate)
