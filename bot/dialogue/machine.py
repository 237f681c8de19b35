"""The dialogue's state machine: which action each intent runs in each state."""

from collections.abc import Callable
from typing import Any, Protocol

from statemachine import State, StateChart


class Performer(Protocol):
    """The machine's model: it keeps the state, and runs the actions."""

    state: str | None

    def perform(self, name: str) -> None:
        """Runs an action of the domain, or utters one of its responses."""

    def resting_state(self) -> str:
        """The state that the thread's memory calls for."""


def _does(name: str) -> Callable[[Performer], None]:
    return lambda model: model.perform(name)


def _rests_in(state: str) -> Callable[[Performer], bool]:
    return lambda model: model.resting_state() == state


class Dialogue(StateChart[Any]):
    """An intent takes the thread through `acting`; what its action left pending decides where it comes to rest.

    Jobs run beside the conversation, so none of the states is "busy": a quick question never waits for a model.
    """

    allow_event_without_transition = True
    catch_errors_as_events = False

    no_table = State(initial=True)
    ready = State()
    confirming = State()
    changing = State()
    asking = State()
    guiding = State()
    acting = State()

    acting.to(no_table, cond=_rests_in("no_table"))
    acting.to(ready, cond=_rests_in("ready"))
    acting.to(confirming, cond=_rests_in("confirming"))
    acting.to(changing, cond=_rests_in("changing"))
    acting.to(asking, cond=_rests_in("asking"))
    acting.to(guiding, cond=_rests_in("guiding"))

    _on_a_plan = (confirming, changing, asking)
    _waiting = (*_on_a_plan, guiding)
    _with_table = (ready, *_waiting)
    _any = (no_table, *_with_table)

    upload = acting.from_(*_any, on=_does("action_load_file"))
    ask = acting.from_(*_with_table, on=_does("action_understand")) | no_table.to(
        acting, on=_does("action_hold_question")
    )
    run_sentence = acting.from_(*_with_table, on=_does("action_run_sentence")) | no_table.to(
        acting, on=_does("action_hold_question")
    )
    affirm = (
        acting.from_(confirming, changing, on=_does("action_start_plan"))
        | asking.to(acting, on=_does("action_repeat_question"))
        | guiding.to(acting, on=_does("action_take_yes"))
        | acting.from_(no_table, ready, on=_does("utter_go_on"))
    )
    deny = (
        acting.from_(confirming, asking, on=_does("action_turn_down"))
        | ready.to(acting, on=_does("action_ask_for_change"))
        | changing.to(acting, on=_does("action_drop_pending"))
        | guiding.to(acting, on=_does("action_take_no"))
        | no_table.to(acting, on=_does("utter_go_on"))
    )
    change = acting.from_(no_table, ready, *_on_a_plan, on=_does("action_ask_for_change")) | guiding.to(
        acting, on=_does("action_take_no")
    )
    guide = (
        acting.from_(ready, *_on_a_plan, on=_does("action_start_guiding"))
        | guiding.to(acting, on=_does("action_recommend"))
        | no_table.to(acting, on=_does("action_help"))
    )
    cancel = acting.from_(*_waiting, on=_does("action_drop_pending")) | acting.from_(
        no_table, ready, on=_does("action_stop_jobs")
    )
    stop = acting.from_(*_any, on=_does("action_stop_jobs"))
    choose = asking.to(acting, on=_does("action_choose")) | guiding.to(acting, on=_does("action_take_answer"))
    explain = acting.from_(no_table, ready, *_on_a_plan, on=_does("action_explain")) | guiding.to(
        acting, on=_does("action_explain_question")
    )
    example = (
        acting.from_(*_on_a_plan, on=_does("action_give_example"))
        | guiding.to(acting, on=_does("action_illustrate_question"))
        | acting.from_(no_table, ready, on=_does("action_help"))
    )
    undo = (
        acting.from_(ready, changing, asking, guiding, on=_does("action_undo"))
        | confirming.to(acting, on=_does("action_withdraw_plan"))
        | no_table.to(acting, on=_does("utter_need_file"))
    )
    help = acting.from_(*_any, on=_does("action_help"))
    greet = no_table.to(acting, on=_does("utter_greet")) | acting.from_(*_with_table, on=_does("action_help"))
    thanks = acting.from_(*_any, on=_does("utter_welcome"))
    use_dataset = acting.from_(*_any, on=_does("action_use_dataset"))
    file_deleted = acting.from_(*_any, on=_does("action_forget_upload"))
    job_progress = acting.from_(*_any, on=_does("action_show_progress"))
    show_details = acting.from_(*_any, on=_does("action_show_details"))
    edit = acting.from_(*_any, on=_does("action_edit"))
    job_ended = acting.from_(*_any, on=_does("action_present"))
