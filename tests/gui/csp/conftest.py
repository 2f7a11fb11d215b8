"""The Track panel as a person uses it."""

import pytest

from tests.gui.csp.track_driver import TrackDriver


@pytest.fixture
def track(app):
    return TrackDriver(app)
