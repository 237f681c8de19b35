"""The real networks, on real photographs. `make test-deep` fetches them first."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from engine.analyses.pictures.vision import networks
from engine.analyses.pictures.vision.maps import METHODS, five_maps
from engine.core.pixels import decoded
from engine.daw.registry import symbols
from engine.runtime.store.services import register
from tests.pictures.samples import cuttings_file, photo
from tests.services.clouds import chances
from tests.threads import file

pytestmark = pytest.mark.deep


@pytest.fixture
def photos(thread):
    thread.say("", cuttings_file())

    def answered(question):
        heard = thread.say(question)
        return thread.press(heard.labels[0]) if heard.labels[:1] in (["Run"], ["Send"]) else heard

    thread.answered = answered
    return thread


def test_resnet_and_its_maps_agree_with_transformers_and_autograd():
    import torch
    from transformers import ResNetForImageClassification

    reference = ResNetForImageClassification.from_pretrained(networks.published_file("resnet").parent).eval()
    pixels = (decoded(photo("chelsea.png"), 224) / 255 - networks.MEAN) / networks.DEVIATION
    maps = reference.resnet(torch.from_numpy(pixels)[None].permute(0, 3, 1, 2)).last_hidden_state
    scores = reference.classifier(reference.resnet.pooler(maps))[0]
    a, g = maps[0].detach().numpy(), torch.autograd.grad(scores.max(), maps)[0][0].numpy()
    ours, head = networks.activations("resnet", photo("chelsea.png")), networks.imagenet_head("resnet")
    assert head.chances(ours.mean(axis=(1, 2))) == pytest.approx(scores.softmax(0).detach().numpy(), abs=1e-4)

    totals = a.sum(axis=(1, 2), keepdims=True)
    weights = {
        "gradCam": g.mean(axis=(1, 2), keepdims=True),
        "gradCamPlusPlus": (g**2 / (2 * g**2 + totals * g**3 + 1e-6) * g.clip(0)).sum(axis=(1, 2), keepdims=True),
        "layerCam": g.clip(0),
        "xGradCam": (g * a / (totals + 1e-7)).sum(axis=(1, 2), keepdims=True),
    }
    found = dict(zip(METHODS, five_maps(ours, head.weights[scores.argmax()]), strict=True))
    for method, weight in weights.items():
        assert np.corrcoef(found[method].ravel(), (weight * a).sum(axis=0).clip(0).ravel())[0, 1] > 0.9999, method


@pytest.mark.parametrize("network", ["ResNet", "DenseNet"])
def test_a_picture_gets_its_label_and_a_map_on_its_subject(thread, network):
    answer = thread.say(f"what is this, and why? use {network}", file("photo.png", photo("chelsea.png")))
    assert re.search(r"cat|tabby", answer.outcome.value) and network in answer[-1].text
    assert answer.files[0].read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("network", networks.NETWORKS)
def test_the_map_is_where_the_subject_is(network):
    from engine.analyses.pictures.vision.maps import head_maps
    from engine.core.pixels import encoded

    scene = np.full((400, 400, 3), 127.0)
    scene[200:, :200] = decoded(photo("chelsea.png"), 200)
    for method, grid in zip(
        METHODS, head_maps(networks.imagenet_head(network), networks.activations(network, encoded(scene))), strict=True
    ):
        assert method == "eigenCam" or grid[4:, :3].mean() > 3 * grid[:3, 4:].mean(), method


def test_the_papers_workflow_on_a_cloud_classifier_and_its_variation(photos, clouds):
    register(photos.desk.store, clouds.service("rekognition", name="scenes"))
    asked = photos.say("which method is most reliable for scenes?")
    assert ("up to 108 calls to scenes" in asked.text, clouds.calls) == (True, 0)
    answer = photos.press("Send")
    table = pd.read_csv(next(path for path in answer.files if path.name == "prediction-changes.csv"))
    seen = [chances(each) for each in clouds.pictures]
    assert table["class followed"].tolist() == [name.rpartition("-")[0] for name in table.picture]
    for method, title in METHODS.items():
        for name, before, after in table[["class followed", "chance before", f"chance after {title}"]].to_numpy():
            assert all(any(each[name] == pytest.approx(chance) for each in seen) for chance in (before, after))
        changes = (table[f"chance after {title}"] / table["chance before"] - 1).abs()
        assert answer.outcome.metrics[f"stability_{method}"] == pytest.approx(pdist(changes.to_numpy()[:, None]).mean())
    assert answer.outcome.value == METHODS[min(METHODS, key=lambda each: answer.outcome.metrics[f"stability_{each}"])]
    assert len([path for path in answer.files if path.suffix == ".png"]) == 3

    originals, first = set(clouds.pictures[:18]), clouds.calls
    assert photos.say("rerun").outcome.metrics == answer.outcome.metrics
    assert clouds.calls == first <= 108
    assert photos.answered("same with DenseNet").outcome.metrics != answer.outcome.metrics
    assert originals.isdisjoint(clouds.pictures[first:])
    changed = photos.say("what changed?").text
    assert all(words in changed.lower() for words in ("densenet", "affects 3 later steps", "reused 18")), changed


def test_a_clouds_precision_and_recall_are_those_of_its_replies(photos, clouds):
    register(photos.desk.store, clouds.service("vertex"))
    answer = photos.answered("precision, recall and F1 of vertex")
    said = pd.Series([max(each, key=each.get) for each in map(chances, stored_pictures(photos))])
    truth = pd.Series(np.repeat(["crockery", "launch_pad", "whiskers"], 6))
    precision = np.mean([(truth[said == each] == each).mean() for each in truth.unique()])
    assert (answer.outcome.metrics["precision"], answer.outcome.metrics["recall"]) == pytest.approx(
        (precision, (said == truth).mean())
    )


def stored_pictures(thread):
    (path,) = thread.desk.store.home.glob("conversations/*/tables/*")
    return pd.read_parquet(path).iloc[:, -1]


def test_a_trained_head_is_tested_on_unseen_pictures_and_labels_a_new_one(photos):
    assert "train a classifier" in photos.answered("what is the precision and recall on these pictures?").text
    trained = photos.answered("train a classifier on these")
    assert ("6 pictures that it had not seen" in trained.text, trained.outcome.metrics["f1"]) == (True, 1)
    assert photos.say("what is this, and why?", file("new.png", photo("coffee.png"))).outcome.value == "crockery"


@pytest.mark.parametrize("mix", ["CutMix", "PuzzleMix"])
def test_mixing_makes_a_dataset_whose_test_pictures_are_untouched(photos, mix):
    originals = set(stored_pictures(photos))
    assert f"now go to {mix.lower()}.zip" in photos.answered(f"augment the dataset with {mix}").text
    frame = max(map(pd.read_parquet, photos.desk.store.home.glob("conversations/*/tables/*")), key=len)
    assert frame.groupby("part", observed=True).apply(
        lambda part: part.iloc[:, -1].isin(originals).mean()
    ).to_dict() == {"test": 1, "train": 0.5}
    assert "12 pictures and 12 mixed ones" in photos.answered("train a classifier on these").text


def test_every_example_for_pictures_runs_and_reruns_the_same(photos):
    for each in symbols().values():
        if each.run and each.is_a("pictureStep", "network") and each.name != "mixPictures":
            assert photos.answered(each.example + "()" * each.example.islower()).outcome.status == "answered", each.name
            assert "figures are the same" in photos.say("rerun()").text, each.name
