"""Model-written questions about pictures, and the sentences that they mean."""

import pytest

from engine.core.schema import ColumnFacts, Kind, Schema
from engine.daw.parser import parse
from engine.daw.work import Scene
from engine.services.description import Service
from nlu.translator.pictures import translate

NAMES = ColumnFacts(name="picture", kind=Kind.IDENTIFIER, values=("a1.jpg", "oak.jpg"), distinct=30)
CLASSES = ColumnFacts(name="class", kind=Kind.CATEGORY, values=("healthy", "leaf_rust"), distinct=2)
ZIP, ONE = Schema(rows=30, columns=(NAMES, CLASSES), pictures=True), Schema(rows=1, columns=(NAMES,), pictures=True)
SERVICES = {
    "plants": Service(name="plants", connector="azure", resource="p/i", url="http://127.0.0.1"),
    "maps": Service(name="maps", kind="xai", url="http://127.0.0.1"),
}
FIVE = 'saliency("gradCam", "gradCamPlusPlus", "eigenCam", "layerCam", "xGradCam")'


def read(question, last=None, schema=ZIP, file="set.zip"):
    scene = Scene(schema, files={"set.zip": ZIP, "new.jpg": ONE}, services=lambda: SERVICES)
    return translate(question, scene, file, last and parse(last), "set.zip")


@pytest.mark.parametrize(
    ("question", "last", "daw"),
    [
        ("what are these, and why?", None, "saliency"),
        ("label the photos", None, "recognize"),
        ("why?", "recognize", "saliency"),
        ("heat map for picture 3 with Grad-CAM++", None, 'row(3) saliency("gradCamPlusPlus")'),
        ("run xgrad-cam on oak.jpg", None, 'filter(picture = "oak.jpg") saliency("xGradCam")'),
        ("show heat maps for the leaf rust photos", None, 'filter(class = "leaf_rust") saliency'),
        ("which method is most reliable?", None, f"{FIVE} predictionChange stability"),
        ("which method is most reliable for plants?", None, f'remoteModel("plants") {FIVE} predictionChange stability'),
        ("is layercam more stable than eigencam", None, 'saliency("eigenCam", "layerCam") predictionChange stability'),
        (
            "same with DenseNet",
            'remoteModel("plants") saliency predictionChange',
            'network("densenet") remoteModel("plants") saliency predictionChange',
        ),
        ("use resnet instead of densenet", 'network("densenet") saliency', 'network("resnet") saliency'),
        ("try LayerCAM instead", "saliency predictionChange", 'saliency("layerCam") predictionChange'),
        ("what does azure say these are?", None, 'remoteModel("plants") recognize'),
        ("get the heat maps from the maps service", None, 'saliency(service: "maps")'),
        (
            "train a classifier on these with cutmix",
            'remoteModel("plants") recognize',
            'trainHead(mix: "cutMix") pictureQuality',
        ),
        ("precision, recall and F1 of plants", None, 'remoteModel("plants") pictureQuality'),
        ("augment the dataset with PuzzleMix", None, 'mixPictures("puzzleMix")'),
        ("does augmentation help?", None, "mixingEffect"),
    ],
)
def test_a_question_is_read(question, last, daw):
    found = read(question, last)
    assert (str(found.readings[0]), found.sure) == (daw, True)


def test_a_new_picture_goes_to_the_classifier_that_was_trained():
    found = read("what is this, and why?", "trainHead pictureQuality", ONE, "new.jpg")
    assert str(found.readings[0]) == 'trainHead(on: "set.zip") saliency'


@pytest.mark.parametrize(
    ("question", "schema", "problem"),
    [
        ("show a heat map with Score-CAM", ZIP, "don't have Score-CAM"),
        ("classify these with VGG16", ZIP, "don't have VGG16"),
        ("what does rekognition say these are?", ZIP, "Which outside model"),
        ("explain elm.jpg with grad-cam", ZIP, "can't single out elm.jpg"),
        ("which method is most reliable?", ONE, "at least 3"),
        ("train a classifier on these", ONE, "a folder for each class"),
    ],
)
def test_what_cannot_be_done_is_said(question, schema, problem):
    assert problem in read(question, schema=schema).problem


@pytest.mark.parametrize(
    "question", ["how many pictures are in each class?", "how did you get this?", "forget this file", "lunch anyone?"]
)
def test_other_questions_are_left_to_the_translator_for_tables(question):
    assert read(question, "saliency") is None
