"""The web page in a real browser, at a desk and on a phone. All share one browser and one server."""

import io
import re
import shutil
import zipfile
from datetime import timedelta

import pytest
from playwright.sync_api import expect, sync_playwright
from sqlalchemy import select

from engine.files.kinds import table_of
from engine.runtime.jobs.runners import Lanes
from engine.runtime.store.models import API, Conversation, Dataset, Job, Message, now
from tests.api.browser import SCREENS, Visitor
from tests.api.client import LINK_TOKEN
from tests.samples import customers_frame
from tests.using.fitted import after

pytestmark = pytest.mark.browser
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
MARKUP = "<img src=x onerror=alert(1)>"
MESSAGES = re.compile(r"/messages\?")
TEAMS = "team,score\nred,1\nred,2\nblue,4\n"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture(params=SCREENS)
def visitor(request, browser, client):
    """No script may fail, and nothing may be fetched from another host."""
    with browser.new_context(**SCREENS[request.param], reduced_motion="reduce") as context:
        page, requested, faults = context.new_page(), [], []
        page.set_default_timeout(60_000)
        context.on("request", lambda request: requested.append(request.url))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        yield Visitor(page, client, request.param)
    assert not faults
    assert all(url.removeprefix("blob:").startswith((client.url, "file:")) for url in requested)


def ask(client, dataset, question):
    return client.sent("questions", dataset=dataset, question=question)


def test_a_first_visit_from_the_example_to_a_chart(visitor):
    page = visitor.page
    visitor.open()
    expect(visitor.button("Try the example table")).to_be_visible()
    visitor.look("welcome")
    visitor.press("Try the example table")
    visitor.sees("7,043 rows")
    expect(page.locator(".first-rows tbody tr")).to_have_count(4)
    visitor.look("example")

    visitor.press("Preview")
    expect(page.locator("dialog tbody tr")).to_have_count(50)
    visitor.press("Next")
    expect(page.locator("dialog tbody td").first).to_have_text("51")
    visitor.look("preview")
    visitor.press("Close")

    suggestion = page.locator(".choices button", has_text="rate by").first
    label = suggestion.text_content()
    suggestion.click()
    expect(page.locator(".chart img")).to_have_count(1)
    expect(page.locator(".headline").last).to_be_in_viewport(ratio=1)
    visitor.look("answer")
    page.reload()
    expect(page.locator(".chart img")).to_have_count(1)
    expect(page.locator(".headline").last).to_be_in_viewport(ratio=1)
    expect(page.locator(".person").last).to_have_text(label)
    expect(page.locator("button.pressed")).to_have_text(label)

    visitor.press("Enlarge")
    expect(page.locator("dialog img")).to_be_visible()
    visitor.look("enlarged")
    with page.expect_download() as download:
        visitor.press("Download")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    visitor.press("Close")
    expect(visitor.side().get_by_role("link", name=re.compile(f"customers.*{re.escape(label)}"))).to_be_visible()
    visitor.look("side")


def test_a_dropped_file_shows_its_progress_and_its_words_stay_text(visitor):
    page = visitor.page
    visitor.open()
    expect(visitor.button("Try the example table")).to_be_visible()
    dropped = page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [f"{MARKUP}.csv", f"{MARKUP},score\n" + f"{MARKUP},1\nblue,2\n" * 20_000],
    )
    page.dispatch_event("main", "dragover", {"dataTransfer": dropped})
    visitor.sees("Drop your files")
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    visitor.question.fill("count()")
    visitor.look("draft")
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    conditions = {"offline": False, "latency": 0, "downloadThroughput": -1}
    network.send("Network.emulateNetworkConditions", conditions | {"uploadThroughput": 100_000})
    visitor.press("Send")
    visitor.sees(re.compile(r"^[1-9]\d?%$"))
    visitor.look("uploading")
    network.send("Network.emulateNetworkConditions", conditions | {"uploadThroughput": -1})
    visitor.sees("The table has 40,000 rows")
    expect(page.get_by_role("cell", name=MARKUP).first).to_be_visible()
    assert not page.locator("img[src=x]").count()


def test_a_late_reply_and_a_draft_stay_in_their_own_conversation(visitor):
    page, client = visitor.page, visitor.client
    ask(client, client.upload(group="other"), "count()")
    visitor.open("chat/slow")
    held = visitor.hold(MESSAGES, "POST")
    visitor.attach("teams.csv", TEAMS)
    visitor.ask("sum(score)")
    visitor.question.fill("typed during the send")
    visitor.side().get_by_role("link", name="customers.csv").click()
    visitor.sees("400")
    expect(visitor.question).to_have_value("")

    expect(page.locator("#conversations a", has_text="teams.csv")).to_contain_text("Sending")
    held[0].continue_()
    page.unroute(MESSAGES)
    expect(page.locator("#conversations a", has_text="teams.csv")).to_contain_text("Draft")
    expect(page.get_by_role("heading", level=1)).to_have_text("customers.csv")
    expect(page.locator("#thread")).not_to_contain_text("teams.csv")
    visitor.ask("max(age)")
    visitor.sees(re.compile(r"\b79\b"))

    visitor.side().get_by_role("link", name="teams.csv").click()
    visitor.sees(re.compile(r"score is 7"))
    expect(visitor.question).to_have_value("typed during the send")


def test_a_question_does_not_overtake_a_file_that_was_not_sent(visitor):
    visitor.client.upload()
    visitor.open()
    visitor.sees("400 rows")
    visitor.hold(MESSAGES, "POST")
    visitor.attach("teams.csv", TEAMS)
    visitor.press("Send")
    visitor.ask("count()")
    visitor.press("Cancel")
    visitor.sees("The message before it did not arrive")
    expect(visitor.button("Remove teams.csv")).to_be_visible()
    assert not visitor.client.get("/v1/runs").json()


def test_signing_in_and_out(visitor):
    page, client = visitor.page, visitor.client
    page.goto(client.url)
    for token, words in (("wrong", "not accepted"), ("daw_a’b", "curly quote")):
        visitor.sign_in(token)
        expect(page.get_by_role("alert")).to_contain_text(words)
    visitor.look("sign-in")
    page.reload()
    visitor.sign_in(f" “{client.token}” ")
    expect(visitor.button("Try the example table")).to_be_visible()
    visitor.attach("salaries.csv", TEAMS)
    visitor.question.fill("a private question")
    visitor.side().get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0

    page.goto(f"{client.url}/#token={LINK_TOKEN}")
    expect(page).to_have_url(re.compile("#chat/"))
    expect(visitor.question).to_have_value("")
    expect(visitor.button("Send")).to_be_disabled()
    expect(page.locator("body")).not_to_contain_text("salaries")

    page.evaluate("sessionStorage.token = 'revoked'")
    visitor.ask("hello")
    expect(page.get_by_role("alert")).to_contain_text("signed out")


def test_every_failure_is_told_and_can_be_tried_again(visitor):
    page, client = visitor.page, visitor.client
    client.upload("teams.csv", TEAMS.encode())
    visitor.open()
    visitor.sees("teams.csv: 3 rows")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route(MESSAGES, lose_the_answer, times=1)
    visitor.ask('groupBy(team) sum(score) export("xlsx")')
    visitor.sees("Not sent")
    visitor.look("not-sent")
    page.route("**/files/*", lambda route: route.fulfill(status=502))
    page.route(MESSAGES, lambda route: route.abort() if route.request.method == "GET" else route.continue_())
    visitor.press("Try again")
    visitor.sees("I will keep trying")
    page.unroute(MESSAGES)
    visitor.sees("I couldn't load this chart")
    expect(page.locator(".person", has_text="sum(score)")).to_have_count(1)
    expect(page.get_by_role("status")).to_have_text("")

    page.locator(".download").click()
    visitor.sees("I couldn't download")
    visitor.look("failures")
    page.unroute("**/files/*")
    with page.expect_download() as download:
        page.locator(".file").get_by_role("button", name="Try again").click()
    assert download.value.path().read_bytes().startswith(b"PK")
    visitor.press("Try again")
    expect(page.locator(".chart img")).to_be_visible()


def test_nothing_vanishes_from_a_long_history(visitor, operator):
    page, store, dataset = visitor.page, operator.store, visitor.client.upload("teams.csv", TEAMS.encode())
    with store.transaction() as session:
        here = session.scalar(select(Conversation).join(Dataset).where(Dataset.id == dataset))
        own = {"platform": API, "workspace": here.workspace, "thread": ""}
        run = {"dataset_id": dataset, "files": {"teams.csv": dataset}, "asked": "count", "daw": "count", "user": ""}
        run |= {"conversation_id": here.id, "quick": True, "status": "cancelled", "headless": True}
        for number in range(105):
            session.add(Conversation(channel=f"old-{number}", active_at=now() - timedelta(days=number + 1), **own))
            session.add(Job(question=f"Question {number}?", **run))
        for number in range(420):
            session.add(Message(conversation_id=here.id, reply={"text": f"Reply {number}."}, waiting=False))

    visitor.open()
    expect(page.get_by_text("Reply 419.")).to_be_in_viewport()
    for shown in (150, 250, 350, 422):
        top = visitor.messages.first.text_content()
        page.get_by_role("button", name="Show earlier messages").click()
        expect(visitor.messages).to_have_count(shown)
        expect(page.get_by_text(top)).to_be_in_viewport()
    expect(page.get_by_role("button", name="Show earlier messages")).to_be_hidden()

    side = visitor.side()
    visitor.press("Show older conversations")
    expect(page.locator("#conversations a")).to_have_count(106)
    side.get_by_role("link", name="Runs").click()
    visitor.press("Show older runs")
    expect(page.locator("a.card")).to_have_count(105)


def test_a_run_is_told_in_plain_words_and_can_be_repeated_and_compared(visitor):
    page, client = visitor.page, visitor.client
    dataset = client.upload()
    ask(client, dataset, "label(churned) logisticRegression(c: 1)")
    ask(client, dataset, "dropColumns(support_calls)")
    ask(client, dataset, "label(churned) logisticRegression(c: 1)")
    visitor.open("runs")
    latest = page.locator("a.card").first
    for words in ("Predict churned with a logistic regression", "customers.csv", "rows it had not seen"):
        expect(latest).to_contain_text(words)
    visitor.look("runs")

    latest.click()
    for words in ("A logistic regression", "customers.csv", str(now().year)):
        expect(page.locator("dl")).to_contain_text(words)
    visitor.sees("Drop support_calls")
    visitor.look("run")
    visitor.press("Compare")
    visitor.sees("The figures differ")
    expect(page.get_by_alt_text("What changed")).to_be_visible()
    assert not re.search(r"[a-z][A-Z]", " ".join(page.locator("#sheet section").all_inner_texts())), (
        "a step's name is shown"
    )
    visitor.look("compare")
    visitor.press("Rerun")
    visitor.sees("The figures are the same")
    page.locator("dl").get_by_role("link").click()
    expect(page.locator(".person", has_text="Run")).to_have_count(3)
    visitor.look("model")


def test_a_run_without_an_answer_says_why(visitor, monkeypatch):
    page, client = visitor.page, visitor.client
    dataset = client.upload("teams.csv", TEAMS.encode())
    refused = client.sent("runs", dataset=dataset, daw="filter(score > 100) histogram(score)")
    assert refused["status"] == "refused"
    monkeypatch.setattr(Lanes, "wake", lambda *_: None)
    waiting = client.post("/v1/runs", json={"dataset": dataset, "daw": "count()"}).json()
    visitor.open(f"run/{waiting['id']}")
    visitor.press("Stop")
    visitor.sees("It was stopped before it had an answer")
    page.goto(f"{client.url}/#run/{refused['id']}")
    visitor.sees(refused["reason"])
    visitor.look("refused")


def test_the_reference_is_linked_and_has_every_route(visitor):
    page = visitor.page
    page.goto(visitor.client.url)
    page.get_by_role("link", name="API reference").click()
    paths = visitor.client.get("/openapi.json").json()["paths"]
    expect(page.locator("details")).to_have_count(sum(map(len, paths.values())))
    page.locator("summary", has_text="/v1/questions").click()
    expect(page.locator("details[open]").get_by_text("How many rows are there?")).to_be_visible()
    visitor.look("reference")


def test_a_models_site_breaks_no_word_and_cuts_no_value(visitor, tmp_path):
    frame = customers_frame()[["plan", "age", "support_calls", "churned"]]
    frame = frame.rename(columns={"plan": "PaymentArrangement", "support_calls": "calls_to_support_last_year"})
    table = table_of(frame.replace("Basic", "Bank transfer (automatic)"))
    site = after("modelSite", "label(churned) logisticRegression(c: 1)", table).answer.attachments[0]
    zipfile.ZipFile(io.BytesIO(site.content)).extractall(tmp_path)
    page = visitor.page
    page.goto((tmp_path / "index.html").as_uri())
    page.locator(".explorer").scroll_into_view_if_needed()
    lines = """(each) => {
        const range = document.createRange();
        range.selectNodeContents(each);
        return range.getClientRects().length;
    }"""
    assert {each.evaluate(lines) for each in page.locator("label span, label b").all()} == {1}
    spare_room = """(each) => {
        const shown = each.offsetWidth;
        each.style.width = "max-content";
        each.style.maxWidth = "none";
        return shown - each.offsetWidth;
    }"""
    visitor.look("site")
    assert page.locator("select").evaluate(spare_room) >= 0


def test_a_wrong_measure_and_a_wrong_filter_are_corrected_in_the_panel(visitor):
    rows = "2026-01-15,West,1,100\n2026-02-16,East,2,230\n2026-03-17,West,3,170\n2026-04-18,East,4,410\n"
    visitor.open()
    expect(visitor.button("Try the example table")).to_be_visible()
    visitor.attach("shop.csv", f"date,region,cost,revenue\n{rows * 2}")
    visitor.ask('filter(region = "West") sum(cost)')
    visitor.press("Edit")
    panel = visitor.page.get_by_role("dialog")
    panel.get_by_label("Of", exact=True).select_option("revenue")
    panel.get_by_label("West").uncheck()
    panel.get_by_label("East").check()
    visitor.look("edit")
    visitor.press("Run")
    visitor.sees("Read as: Total revenue, where region is East")
    expect(visitor.page.locator(".headline").last).to_contain_text("1,280")
    visitor.press("Details")
    visitor.sees("add up revenue")
    visitor.look("edited")
