"""Selection and binning by information inside scikit-learn's pipelines."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        'infosift.sklearn needs scikit-learn. Install it with: pip install "scikit-learn>=1.6"',
        name="sklearn",
    )

from infosift.sklearn.binner import InformationBinner
from infosift.sklearn.scores import mutual_info, mutual_info_test
from infosift.sklearn.selector import InformationSelector

__all__ = ["InformationBinner", "InformationSelector", "mutual_info", "mutual_info_test"]
