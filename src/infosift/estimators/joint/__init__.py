"""What several columns tell about a target together.

A table of two or three columns cannot say what ten tell. So the target is predicted by a sum of small
tables, one for each column and one for each pair that needs it, and scored on rows that were held out.

>>> import numpy as np
>>> a, b, noise = np.random.default_rng(0).integers(2, size=(3, 4000))
>>> model = JointModel.empty(Columns.of([a, b, noise], ordered=[0, 0, 0]), a ^ b)
>>> round(model.with_columns(0, 1).information, 2)
0.69
"""

from infosift.estimators.joint.growth import grown
from infosift.estimators.joint.model import JointModel
from infosift.estimators.joint.tables import Columns

__all__ = ["Columns", "JointModel", "grown"]
