"""What a team does before it has learnt how the bot likes to be asked."""

SHEET = "https://docs.google.com/spreadsheets/d/1aBc/edit#gid=0"


def answers(conversation):
    return [each for each in conversation.messages if "Details" in each.buttons]


def test_a_newcomer_is_offered_the_example_table(chat):
    direct = chat.direct()
    direct.say("hello")
    direct.press("Try the example table")
    assert len(direct.wait("7,043", button="").buttons) == 3


def test_a_sheets_link_is_told_how_to_attach_a_copy_which_then_gets_the_answer(chat, sales):
    direct = chat.direct()
    direct.attach(sales(111, "old.csv"))
    direct.wait("I read")
    direct.say(f"total sales {SHEET}")
    direct.wait("File, Download")
    direct.attach(sales(777))
    direct.wait("777")
    assert len(answers(direct)) == 1


def test_analyse_this_file_reads_a_colleagues_file_once(chat, sales):
    thread = chat.thread()
    thread.analyse(thread.attach(sales(777), "fresh numbers"))
    thread.wait("I read sales.csv")
    thread.say("@dawbot sum(sales)")
    thread.wait("777")
    assert sum("I read" in each.text for each in thread.messages) == 1


def test_a_file_shared_with_a_colleague_is_read_at_the_next_mention_and_stays_forgotten(chat, sales):
    thread = chat.thread()
    thread.attach(sales(111, "old.csv"), "@dawbot")
    thread.wait("I read")
    thread.attach(sales(777), "@colleague these are newer")
    thread.attach(sales(555, "server.log"), "@colleague and the log")
    thread.say("@dawbot sum(sales)")
    thread.wait("777")
    thread.say("forgetAll")
    thread.press(next(iter(thread.wait(button="").buttons)))
    thread.wait("deleted")
    thread.say("@dawbot sum(sales)")
    assert "777" not in thread.wait("need a table").text


def test_an_edit_that_adds_the_mention_is_answered_once(chat, sales):
    thread = chat.thread()
    message = thread.attach(sales(777), "sum(sales)")
    thread.edit(message, "@dawbot sum(sales)")
    thread.wait("777")
    thread.edit(message, "@dawbot  sum(sales)")
    passed_over = thread.say("thanks")
    chat.desk.settle()
    thread.edit(passed_over, "@dawbot max(sales)")
    thread.wait("774")
    assert len(answers(thread)) == 2


def test_what_was_written_and_deleted_during_downtime_is_caught_up_with_once(platform, tmp_path, sales):
    platform.restart()
    old, emptied, pasted, direct, new, chatter = (
        getattr(platform, kind)() for kind in ("thread", "thread", "thread", "direct", "thread", "thread")
    )
    with platform.unheard():
        chatter.say("@dawbot this is from before the bot was ever run")
    with platform.running_bot(home := tmp_path / "home") as desk:
        for each in (old, emptied, pasted, direct):
            each.say("@dawbot hello" if each is not direct else "hello")
            each.wait("Hello")
        old.attach(sales(111))
        direct.attach(sales(222))
        doomed = [emptied.attach(sales(333)), pasted.say("shop\tsales\nnorth\t3\nsouth\t5\neast\t1")]
        for each in (old, emptied, pasted, direct):
            each.wait("I read")
        desk.settle()
    with platform.unheard():
        old.attach(sales(777, "newer.csv"))
        old.say("sum(sales)")
        direct.say("sum(sales)")
        emptied.delete(doomed[0])
        pasted.delete(doomed[1])
        new.attach(sales(888), "@dawbot sum(sales)")
    for question, figure in [("max(sales)", "774"), ("mean(sales)", "259")]:
        platform.restart()
        with platform.running_bot(home) as desk:
            old.say(question)
            old.wait(figure)
            for each, words in [(direct, "222"), (new, "888"), (emptied, "deleted my"), (pasted, "deleted my")]:
                each.wait(words)
            desk.settle()
    assert "777" in answers(old)[0].text
    assert [len(answers(each)) for each in (old, direct, new)] == [3, 1, 1]
    assert not chatter.messages
    assert not [each for each in (*old.messages, *direct.messages) if "deleted" in each.text]
