import pytest

from doctriage_shared.corpus import Corpus
from doctriage_shared.settings import Settings
from doctriage_workers.extractors.registry import make_extractor
from tests.unit.tagger.support import command, sentences, write_corpus, write_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    torch = pytest.importorskip("torch")
    pytest.importorskip("transformers")

    # Threads only wait for each other on matrices this small.
    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("encoder")
    write_encoder(folder)
    return folder


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("toy") / "corpus", sentences(200, seed=0))


@pytest.fixture(scope="session")
def model(corpus, encoder):
    out = corpus.parent / "model"
    assert (
        command("spans", "train", corpus, "--out", out, "--encoder", encoder, "--epochs", 45) == 0
    )
    return out


@pytest.fixture(scope="session")
def task(corpus):
    return Corpus(corpus).task


@pytest.fixture(scope="session")
def tagger(model):
    return make_extractor(f"tagger:{model}", Settings.from_environment())
