import pytest

from tests.support.engines import virtual_display


@pytest.fixture(scope="module")
def display():
    with virtual_display("800x600") as display:  # Without a GPU, a small window is much faster.
        yield display
