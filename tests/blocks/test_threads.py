import threading
import time

import pytest

from pcreport.blocks import backend


@pytest.fixture(params=[2, 5])
def threads(request, monkeypatch):
    monkeypatch.setattr(backend, "cores", lambda: request.param)
    return request.param


def test_each_item_is_worked_on_once_in_order_and_never_far_ahead(threads):
    started = []

    def square(item):
        started.append((item, threading.get_ident()))
        time.sleep(0.001 * (item % 3))
        return item**2

    for item, result in enumerate(backend.in_threads(square, range(60))):
        assert result == item**2
        assert len(started) <= item + 3 * threads
    items, workers = zip(*started, strict=True)
    assert sorted(items) == list(range(60))
    assert 1 < len(set(workers)) <= threads


def test_the_first_items_error_is_raised_though_a_later_one_fails_sooner(threads):
    def fail(item):
        time.sleep(0.05 * (item == 1))
        if item:
            raise ValueError(item)

    for _ in range(3):
        with pytest.raises(ValueError, match=r"^1$"):
            list(backend.in_threads(fail, range(12)))
