"""Gymnasium's MuJoCo tasks, version 5, as vector environments on a `taut.Batch`.

The models are those of the installed `gymnasium`, and MuJoCo is not needed. Importing this registers each task for
`gymnasium.make_vec`, as `taut/Hopper-v5` and so on.
"""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("taut.gym needs Gymnasium and its model files; run `pip install gymnasium`") from error

from ._environment import TASKS, VectorEnv

__all__ = ["TASKS", "VectorEnv"]

VectorEnv.__module__ = __name__
for _name, _task in TASKS.items():
    gymnasium.register(
        f"taut/{_name}",
        vector_entry_point="taut.gym:VectorEnv",
        max_episode_steps=_task.episode_steps,
        kwargs={"task": _name},
    )
