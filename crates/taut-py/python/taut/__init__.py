"""Rigid bodies, ropes and hair that hold without tuning.

Read or build a `Scene`, and run it in a `World`, or many times at once in a `Batch`. Units are SI, z is up,
quaternions are w, x, y, z, and vectors are in the world frame.
"""

from ._batch import Batch
from ._cameras import Images
from ._doctor import Diagnosis, doctor
from ._dynamics import IkSolution, Multibody
from ._errors import BudgetWarning, DivergenceError, Error, SceneWarning, SweepError
from ._native import VERSION, examples
from ._properties import ActuatorProperties, BodyProperties, JointProperties
from ._replay import Replay
from ._scene import Scene, load
from ._state import Contacts, Hits
from ._sweeps import Trajectories, bench, rollout, sweep
from ._view import View
from ._world import Report, World

__version__ = VERSION

__all__ = [
    "ActuatorProperties",
    "Batch",
    "BodyProperties",
    "BudgetWarning",
    "Contacts",
    "Diagnosis",
    "DivergenceError",
    "Error",
    "Hits",
    "IkSolution",
    "Images",
    "JointProperties",
    "Multibody",
    "Replay",
    "Report",
    "Scene",
    "SceneWarning",
    "SweepError",
    "Trajectories",
    "View",
    "World",
    "bench",
    "doctor",
    "examples",
    "load",
    "rollout",
    "sweep",
]

# Pickles and tracebacks then use the public names, which will not move.
for _name in __all__:
    globals()[_name].__module__ = __name__
del VERSION, _name
