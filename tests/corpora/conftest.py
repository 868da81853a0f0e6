import pytest
from corpora.reading import Clips, Recordings


@pytest.fixture
def clips(tmp_path):
    return Clips(tmp_path)


@pytest.fixture
def recordings(tmp_path):
    return Recordings(tmp_path)
