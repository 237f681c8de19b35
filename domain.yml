version: "3.1"

intents:
  # Typed by people, and learned from nlu/data.
  - ask
  - affirm
  - deny
  - cancel
  - change
  - explain
  - example
  - undo
  - help
  - greet
  - thanks
  - aside
  # Raised by buttons, files and jobs.
  - upload
  - run_sentence
  - choose
  - stop
  - job_progress
  - job_ended

entities:
  - daw
  - question
  - file
  - choices
  - job

slots:
  files: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  current_file: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  target: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  last: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  model: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  pending: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  held_question: {type: any, influence_conversation: false, mappings: [{type: custom}]}

actions:
  - action_load_file
  - action_hold_question
  - action_understand
  - action_run_sentence
  - action_start_plan
  - action_ask_for_change
  - action_explain
  - action_give_example
  - action_choose
  - action_repeat_question
  - action_drop_pending
  - action_stop_jobs
  - action_undo
  - action_help
  - action_show_progress
  - action_present

responses:
  utter_greet:
    - text: "Hello! Attach a table, such as a CSV or Excel file, and ask me about it in your own words."
  utter_welcome:
    - text: "You're welcome."
  utter_go_on:
    - text: "Nothing is waiting for a yes or a no. What would you like to know?"
  utter_need_file:
    - text: "I need a table first. Attach a CSV or Excel file here, or paste the rows, and I'll answer from it."
  utter_help:
    - text: >-
        Ask about your table in your own words: counts, averages and shares, charts, whether a difference is real,
        what drives an outcome, predictions, natural groups, odd rows or a forecast. I can also change the table, and
        "undo" takes that back.
  utter_reading:
    - text: "Reading {file}. It's a large file, so this takes a moment."
  utter_table:
    - text: "I read {file}: {size}."
  utter_undone:
    - text: "Undone. {file} is back to {size}."
  utter_nothing_to_undo:
    - text: "There is nothing to undo: {file} is as you sent it."
  utter_not_understood:
    - text: "I didn't understand that. Try naming the column you mean, or start from one of these."
  utter_which_reading:
    - text: "I'm not sure what you mean. Is it one of these? If not, try other words."
  utter_confirm:
    - text: "I will {plan}."
      buttons: &confirmation
        - title: Run
          payload: /affirm
        - title: Change
          payload: /change
        - title: Explain
          payload: /explain
        - title: Example
          payload: /example
        - title: Cancel
          payload: /cancel
  utter_confirm_outward:
    - text: "I will {plan}. People outside this conversation will be able to see it. Go ahead?"
      buttons:
        - title: Publish
          payload: /affirm
        - title: Cancel
          payload: /cancel
  utter_confirm_outward_request:
    - text: "I will {plan}. That sends your description to an outside service, but nothing from any file. Go ahead?"
      buttons:
        - title: Send
          payload: /affirm
        - title: Cancel
          payload: /cancel
  utter_confirm_again:
    - text: "{words}"
      buttons: *confirmation
  utter_what_to_change:
    - text: >-
        What should be different? Name another outcome, rows to keep or columns to leave out, or ask something else.
  utter_nothing_planned:
    - text: "There is no plan yet. Ask me something about the table first."
  utter_pick_one:
    - text: "I need one of these to go on, or say \"cancel\"."
  utter_cancelled:
    - text: "Cancelled. Ask me something else whenever you like."
  utter_nothing_running:
    - text: "Nothing is running."
  utter_progress:
    - text: "Working on it. {progress}"
      buttons:
        - title: Stop
          payload: '/stop{{"job": "{job}"}}'
  utter_done:
    - text: "Done in {seconds} s."
  utter_stopped:
    - text: "Stopped."
  utter_needs_decision:
    - text: "Paused for a decision."
  utter_pressed_already:
    - text: "That button has been pressed already, so I ran nothing."
  utter_stale_button:
    - text: "That button is out of date, so I ran nothing. Ask again and I'll make a fresh plan."
  utter_sorry:
    - text: >-
        Sorry, something went wrong on my side, and you can carry on asking. If it happens again, give whoever runs me
        this reference: {reference}.

session_config:
  session_expiration_time: 0
  carry_over_slots_to_new_session: true
