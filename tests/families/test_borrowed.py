"""Which of scipy's shape parameters are whole numbers."""

import pytest
from scipy import stats

from infosift.families.borrowed import BorrowedDiscrete

DISCRETE = [name for name, each in vars(stats).items() if isinstance(each, stats.rv_discrete)]


@pytest.mark.parametrize("name", DISCRETE)
def test_whole_shapes_are_those_that_scipy_itself_fits_as_whole(name):
    generator = getattr(stats, name)
    if not hasattr(generator, "_shape_info"):
        pytest.skip("this scipy no longer says")
    family = BorrowedDiscrete(generator)
    whole = [shape for shape, is_whole in zip(family.shapes, family.whole, strict=True) if is_whole]
    assert whole == [shape.name for shape in generator._shape_info() if shape.integrality]
