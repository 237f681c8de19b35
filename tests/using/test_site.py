import html
import io
import itertools
import json
import os
import re
import subprocess
import zipfile
from functools import cache

import pandas as pd
import pytest

from engine.analyses.models.site import pages
from engine.core.errors import UserError
from engine.files.kinds import table_of
from tests.samples import customers_frame
from tests.using.fitted import after, model_of

MODEL = "label(churned) logisticRegression(c: 1)"
MARKUP = '</script><img src="x">$title'
SITE = {"index.html": b"one"}
DRIVER = """
const seen = [];
for (const control of form.elements) {
  control.value = 0;
  control.dispatchEvent(new Event("input", {bubbles: true}));
  const shown = [...form.elements].map(each => (each.nextElementSibling ?? each.selectedOptions[0]).textContent);
  seen.push([shown, document.querySelector("output").textContent]);
}
addEventListener("load", () => {
  document.body.textContent = JSON.stringify([seen, [...document.images].map(image => image.naturalWidth > 0)]);
});
"""


@cache
def table():
    frame = customers_frame()[["customer_id", "plan", "age", "support_calls", "churned"]].replace("Plus", MARKUP)
    frame.loc[:1, "plan"] = "Rarely chosen"
    return table_of(frame.rename(columns={"age": "<b>age"}))


@cache
def site():
    archive = zipfile.ZipFile(io.BytesIO(after("modelSite", MODEL, table()).answer.attachments[0].content))
    return {name: archive.read(name) for name in archive.namelist()}


def assert_true_to_the_model(combinations, texts):
    columns = map(html.unescape, re.findall("<label><span>(.*?)</span>", site()["index.html"].decode()))
    rows = pd.DataFrame(combinations, columns=list(columns)).astype({"<b>age": float, "support_calls": float})
    expected = model_of(MODEL, table()).bag.predict(rows)
    said = expected.prediction.map({"yes": "Predicts churn", "no": "Predicts no churn"})
    assert [text.partition("\n")[0] for text in texts] == said.tolist()
    shown = [float(re.search(r"([\d.]+)%", text)[1]) for text in texts]
    assert shown == pytest.approx(100 * expected.probability_yes.to_numpy(), abs=0.501)


def test_every_answer_of_the_explorer_is_the_models():
    data = json.loads(re.search('id="data">(.*?)</script>', site()["index.html"].decode())[1])
    assert len(data["results"]) > 50
    assert_true_to_the_model(list(itertools.product(*data["choices"])), [data["texts"][at] for at in data["results"]])


def test_the_site_has_no_rows_no_rare_values_no_markup_of_peoples_and_nothing_from_elsewhere():
    page = site()["index.html"].decode()
    assert html.escape(MARKUP) in page
    assert not re.search("C000012|Rarely chosen|<b>age|https?:", page)
    assert set(re.findall('(?:src|href)="(.*?)"', page)) == site().keys() - {"index.html"}


@pytest.mark.parametrize("model", ["label(spend) ridgeRegression(alpha: 1)", "label(region) logisticRegression(c: 1)"])
def test_amounts_and_several_classes_have_sites_too(model):
    page = zipfile.ZipFile(io.BytesIO(after("modelSite", model).answer.attachments[0].content)).read("index.html")
    assert (b"Estimated spend" in page) == ("spend" in model)
    assert (b"no better than luck" in page) == ("region" in model)


@pytest.mark.browser
def test_the_controls_work_in_a_browser(tmp_path):
    driven = site()["index.html"].replace(b"</body>", b'<script src="driver.js"></script></body>')
    for name, content in (site() | {"index.html": driven, "driver.js": DRIVER.encode()}).items():
        (tmp_path / name).write_bytes(content)
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = [
        "--headless",
        "--no-first-run",
        *(f"--disable-{each}" for each in quiet),
        *["--no-sandbox"] * (not os.geteuid()),
    ]
    command = [
        "chromium",
        *flags,
        f"--user-data-dir={tmp_path}/profile",
        "--dump-dom",
        (tmp_path / "index.html").as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen, images = json.loads(html.unescape(re.search("<body>(.*)</body>", page, re.S)[1]))
    assert images == [True] * 3
    assert len(seen) == 3 and all(before[1] != after[1] for before, after in itertools.pairwise(seen)), seen
    assert_true_to_the_model(*zip(*seen, strict=True))


def git(repository, *arguments):
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, text=True, check=True).stdout


@pytest.fixture
def bare(tmp_path):
    git(tmp_path, "init", "--bare", "pages.git")
    return str(tmp_path / "pages.git")


def test_publishing_is_refused_until_it_is_set_up(monkeypatch):
    monkeypatch.delenv("DAWBOT_PAGES_REPOSITORY", raising=False)
    with pytest.raises(UserError, match="DAWBOT_PAGES_REPOSITORY"):
        after("publishSite")


def test_a_site_is_added_once_beside_what_the_branch_has(bare, monkeypatch):
    earlier = pages.push(SITE, "../earlier", bare, "site").partition("/")[0]
    monkeypatch.setenv("DAWBOT_PAGES_REPOSITORY", bare)
    monkeypatch.setenv("DAWBOT_PAGES_BRANCH", "site")
    (folder,) = {after("publishSite", MODEL, table()).answer.value.partition("/")[0] for _ in range(2)}
    files = set(git(bare, "ls-tree", "-r", "--name-only", "site").split())
    assert files == {f"{earlier}/index.html", *(f"{folder}/{name}" for name in site())}
    assert git(bare, "show", f"site:{folder}/index.html") == site()["index.html"].decode()
    assert git(bare, "rev-list", "--count", "site") == "2\n"


def test_a_commit_that_arrives_meanwhile_is_kept(bare, monkeypatch):
    run = subprocess.run

    def overtaken(command, **options):
        if "push" in command:
            monkeypatch.setattr(subprocess, "run", run)
            pages.push(SITE, "theirs", bare, "gh-pages")
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", overtaken)
    pages.push(SITE, "ours", bare, "gh-pages")
    assert [name.split("-")[1] for name in git(bare, "ls-tree", "--name-only", "gh-pages").split()] == [
        "ours",
        "theirs",
    ]


def test_a_failure_shows_no_credentials_even_in_the_log(tmp_path, caplog):
    with pytest.raises(UserError, match="could not push") as raised:
        pages.push(SITE, "x", f"file://me:secret@{tmp_path}/absent.git", "gh-pages")
    assert "fatal" in caplog.text
    assert "secret" not in str(raised.value) + caplog.text


@pytest.mark.parametrize(
    ("repository", "link"),
    [
        ("https://me:secret@github.com/Team/models.git", "https://team.github.io/models/x/"),
        ("git@github.com:team/team.github.io.git", "https://team.github.io/x/"),
    ],
)
def test_the_link_is_githubs(repository, link):
    assert pages.address(repository, "gh-pages", "x") == link
