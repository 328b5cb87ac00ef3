import numpy as np
import pytest

from pcreport.figures.palette import Palette, lightness


@pytest.mark.parametrize(
    "accent", ["#17456b", "#ffff00", "#e08a1e", "#000000", "#ffffff", "#c00000", "#56a8dc"]
)
def test_colours_stay_apart_in_grey_print_whatever_the_house_colour(accent):
    palette = Palette.of(accent)
    assert lightness(palette.contrast) - lightness(palette.main) > 0.2
    assert (np.diff([lightness(color) for color in palette.sequence(5)]) < -0.03).all()
