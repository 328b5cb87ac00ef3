from itertools import combinations

import pytest


@pytest.fixture
def assert_tidy():
    def check(sheet):
        """No label leaves the sheet or touches another."""
        boxes = [(label.text, label.box) for label in sheet.labels]
        for text, box in boxes:
            assert -0.01 <= box.left <= box.right <= sheet.width + 0.01, text
            assert -0.01 <= box.top <= box.bottom <= sheet.height + 0.01, text
        for (first, a), (second, b) in combinations(boxes, 2):
            apart = a.right <= b.left or b.right <= a.left or a.bottom <= b.top or b.bottom <= a.top
            assert apart, f"{first!r} overlaps {second!r}"
        assert sheet.width <= 160 / 25.4 * 72

    return check
