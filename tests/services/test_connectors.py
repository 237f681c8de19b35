import json
import os
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError

from engine.core.errors import UserError
from engine.core.pixels import LONGEST_SIDE, encoded
from engine.services.calling import TRIES
from engine.services.classifiers import classify
from engine.services.description import Service
from engine.services.outside import Outside
from tests.services.clouds import JSON, RESOURCES, SECRET, chances
from tests.slack.web_api import http_server

PICTURES = [encoded(Image.new("RGB", (90, 70), (150, 20 * n, 80))) for n in range(10)]
EVERY = pytest.mark.parametrize("connector", RESOURCES)


def service(clouds, connector="rest", **more):
    return Service(**dict(clouds.service(connector, **more)), id="first")


@EVERY
def test_every_label_comes_on_one_scale_despite_throttling_and_is_paid_for_once(clouds, connector):
    clouds.throttled, outside = 3, Outside()
    found = classify(outside, service(clouds, connector), PICTURES + PICTURES[:2])
    assert found == [pytest.approx(chances(each)) for each in PICTURES + PICTURES[:2]]
    assert clouds.calls == outside.calls[connector] == (2 if connector == "rest" else 10)
    assert classify(later := Outside(memos=outside.memos), service(clouds, connector), PICTURES) == found[:10]
    assert (later.reused, len(clouds.pictures)) == (10, 10)


@EVERY
def test_the_smallest_and_the_noisiest_picture_are_within_its_limits(clouds, connector):
    noise = np.random.default_rng(0).integers(0, 2, (LONGEST_SIDE, LONGEST_SIDE, 3)) * 255.0
    assert (
        len(classify(Outside(), service(clouds, connector), [encoded(Image.new("RGB", (1, 9))), encoded(noise)])) == 2
    )


@EVERY
def test_a_wrong_key_costs_one_call_and_is_not_quoted(clouds, connector):
    with pytest.raises(UserError, match="refused") as refused:
        classify(Outside(), service(clouds, connector, secret="wrong:key"), PICTURES)
    assert (clouds.calls, "wrong" in str(refused.value), "127.0" in str(refused.value)) == (1, False, False)


@EVERY
def test_a_service_that_stays_down_is_given_up_on(clouds, connector):
    clouds.override = (503, JSON, b"{}")
    with pytest.raises(UserError, match=f"{TRIES} times running"):
        classify(Outside(), service(clouds, connector), PICTURES)
    assert clouds.calls == TRIES


@pytest.mark.parametrize(
    "reply",
    [
        b"<html>",
        b"{}",
        b'{"predictions": [[], []]}',
        b'{"predictions": [0.5]}',
        b'{"predictions": [{"a": 97}]}',
        b'{"predictions": [{"a": NaN}]}',
    ],
)
@EVERY
def test_a_reply_that_is_off_the_contract_gives_no_figure(clouds, connector, reply):
    clouds.override = (200, JSON, reply)
    with pytest.raises(UserError):
        classify(Outside(), service(clouds, connector), PICTURES[:1])


def test_a_redirect_is_not_followed(clouds):
    clouds.override = (307, {"Location": f"{clouds.url}/elsewhere"}, b"")
    with pytest.raises(UserError, match="307"):
        classify(Outside(), service(clouds), PICTURES[:1])
    assert clouds.calls == 1


def test_no_call_is_made_past_the_cap_or_in_a_replay(clouds):
    for outside, cap in ((Outside(), 9), (Outside(replaying=True), 100)):
        with pytest.raises(UserError, match=r"may make 9|can't repeat"):
            classify(outside, service(clouds, "azure", most_calls=cap), PICTURES)
    assert not clouds.calls


def test_rekognition_takes_a_temporary_key_or_the_machines_own(clouds, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_") and name != "AWS_EC2_METADATA_DISABLED"]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    classify(Outside(), service(clouds, "rekognition", secret=f"{SECRET}:given"), PICTURES[:1])
    with pytest.raises(UserError, match="no AWS role"):
        classify(Outside(), service(clouds, "rekognition", secret=None), PICTURES[:1])
    role = {"AccessKeyId": "AKIDEXAMPLE", "SecretAccessKey": "s", "Token": "role", "Expiration": "2999-01-01T00:00:00Z"}
    with http_server(lambda _: (200, JSON, json.dumps(role).encode())) as agent:
        monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", agent)
        classify(Outside(), service(clouds, "rekognition", secret=None), PICTURES[:1])
    assert clouds.session_tokens == {"given", "role"}


def test_a_stopped_rekognition_model_is_named(clouds):
    clouds.override = (400, JSON, b'{"__type": "ResourceNotReadyException"}')
    with pytest.raises(UserError, match="not running"):
        classify(Outside(), service(clouds, "rekognition"), PICTURES)


@EVERY
def test_the_thinnest_pictures_are_within_its_limits(clouds, connector):
    sizes = [(LONGEST_SIDE, 1), (25, LONGEST_SIDE)]
    assert (
        len(classify(Outside(), service(clouds, connector), [encoded(Image.new("RGB", each)) for each in sizes])) == 2
    )


@pytest.mark.parametrize(
    ("connector", "status", "code", "words"),
    [
        ("azure", 403, "", "quota is spent"),
        ("rekognition", 400, "AccessDeniedException", "refused its key the use of that model"),
        ("rekognition", 400, "UnrecognizedClientException", "refused its key"),
        ("rekognition", 400, "ResourceNotFoundException", "no such model"),
    ],
)
def test_a_refusal_says_what_it_means(clouds, connector, status, code, words):
    clouds.override = (status, JSON, json.dumps({"__type": code}).encode())
    with pytest.raises(UserError, match=words):
        classify(Outside(), service(clouds, connector), PICTURES)


@pytest.mark.parametrize(("retryable", "words", "tries"), [(True, "times running", TRIES), (False, "refused", 1)])
def test_signing_in_to_google_is_tried_again_if_google_says_it_may_be(clouds, monkeypatch, retryable, words, tries):
    from google.auth.exceptions import RefreshError

    account = Mock(valid=False, refresh=Mock(side_effect=RefreshError("no", retryable=retryable)))
    monkeypatch.setattr("engine.services.classifiers._google_account", lambda _: account)
    with pytest.raises(UserError, match=words):
        classify(Outside(), service(clouds, "vertex", secret="{}"), PICTURES[:1])
    assert account.refresh.call_count == tries


def test_vertex_signs_in_with_a_service_accounts_key(clouds):
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 2048).private_bytes(
        forms.Encoding.PEM, forms.PrivateFormat.PKCS8, forms.NoEncryption()
    )
    account = {"private_key": key.decode(), "client_email": "bot@example.org", "token_uri": f"{clouds.url}/token"}
    assert classify(Outside(), service(clouds, "vertex", secret=json.dumps(account)), PICTURES[:1]) == [
        pytest.approx(chances(PICTURES[0]))
    ]


@pytest.mark.parametrize(
    "wrong",
    [
        {"url": f"http://a:{SECRET[-3:]}@127.0.0.1"},
        {"url": "http://127.0.0.1/?key=1"},
        {"url": "file:///etc"},
        {"name": "resnet"},
        {"resource": "../x/y"},
    ],
)
def test_a_registration_with_a_secret_in_its_address_or_no_model_is_refused(clouds, wrong):
    with pytest.raises(ValidationError):
        clouds.service("azure", **wrong)
