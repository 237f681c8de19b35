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
  # Raised by buttons, files and jobs; `guide` and `choose` by a reply's entities too.
  - guide
  - upload
  - run_sentence
  - choose
  - stop
  - use_dataset
  - file_deleted
  - job_progress
  - job_ended
  - show_details
  - edit

entities:
  # Typed by people, and marked in nlu/data.
  - column
  - number
  - choice
  # Carried by buttons, files and jobs.
  - daw
  - question
  - file
  - choices
  - job
  - room
  - values

slots:
  files: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  current_file: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  target: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  last: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  model: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  pending: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  held_question: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  definitions: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  queued: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  awaited: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  planned: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  unanswered: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  planner_trouble: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  withheld: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  cleared: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  addressed: {type: any, influence_conversation: false, mappings: [{type: custom}]}
  column: {type: list, influence_conversation: false, mappings: [{type: from_entity, entity: column}]}
  number: {type: any, influence_conversation: false, mappings: [{type: from_entity, entity: number}]}
  choice: {type: list, influence_conversation: false, mappings: [{type: from_entity, entity: choice}]}

actions:
  - action_load_file
  - action_hold_question
  - action_understand
  - action_run_sentence
  - action_start_plan
  - action_ask_for_change
  - action_turn_down
  - action_start_guiding
  - action_take_answer
  - action_take_yes
  - action_take_no
  - action_recommend
  - action_explain_question
  - action_illustrate_question
  - action_explain
  - action_give_example
  - action_choose
  - action_repeat_question
  - action_drop_pending
  - action_withdraw_plan
  - action_stop_jobs
  - action_undo
  - action_help
  - action_show_progress
  - action_present
  - action_show_details
  - action_edit
  - action_use_dataset
  - action_forget_upload

responses:
  utter_greet:
    - text: >-
        Hello! Attach a table, such as a CSV or Excel file, and ask me about it in your own words. I answer with
        figures, charts and models. No table to hand? Try mine, of a phone company's customers.
      buttons:
        - title: Try the example table
          payload: /upload
  utter_welcome:
    - text: "You're welcome."
  utter_go_on:
    - text: "Nothing is waiting for a yes or a no. What would you like to know?"
  utter_need_file:
    - text: "I need a table first. Attach a CSV or Excel file here, or paste the rows, and I'll answer from it."
      buttons:
        - title: Try the example table
          payload: /upload
  utter_sheet_link:
    - text: >-
        I can't open links to Google Sheets. In the sheet, choose File, Download, then Microsoft Excel or CSV, and
        attach that copy here.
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
    - text: "I didn't understand that. Fill in a form, or answer the question above."
  utter_which_reading:
    - text: "I'm not sure what you mean. Is it one of these? If not, edit the first."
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
  utter_confirm_outward_calls:
    - text: "I will {plan}. That takes up to {calls}. Calls leave this conversation, and may cost money. Go ahead?"
      buttons:
        - title: Send
          payload: /affirm
        - title: Cancel
          payload: /cancel
  utter_confirm_outward_rows:
    - text: >-
        That answer tells of single people or of fewer than five, and {file} has personal columns ({columns}).
        Everyone in this channel will see it. Shall I post it, and others like it from this file?
      buttons:
        - title: Post it
          payload: /affirm
        - title: Cancel
          payload: /cancel
  utter_confirm_outward_deletion:
    - text: "I will delete {what}. That can't be undone. Go ahead?"
      buttons:
        - title: Delete
          payload: /affirm
        - title: Cancel
          payload: /cancel
  utter_deleted:
    - text: >-
        I deleted {what}. Your attachment and what I have posted are still in this chat: delete those there if you need
        to.
  utter_deleted_here:
    - text: "I deleted {what}, and the messages about {them}."
  utter_deleted_too:
    - text: "The file was deleted here, so I deleted my copy too: {what}. What I have posted is still in this chat."
  utter_interrupted:
    - text: "I was restarted while I was reading that message, and could not pick it up again. Please send it once more."
  utter_confirm_again:
    - text: "{words}"
      buttons: *confirmation
  utter_what_to_change:
    - text: >-
        What should be different? Name another outcome, rows to keep or columns to leave out, or ask something else.
      buttons:
        - title: Guide me
          payload: /guide
  utter_nothing_planned:
    - text: "There is no plan yet. Ask me something about the table first."
  utter_pick_one:
    - text: "I need one of these to go on, or say \"cancel\"."
  utter_cancelled:
    - text: "Cancelled. Ask me something else whenever you like."
  utter_cancelled_but_running:
    - text: 'Cancelled. I am still working on an earlier question: say "stop" to end that too.'
  utter_withdrawn:
    - text: 'That plan had not run, so I have withdrawn it. Say "undo" again to take back the last change to the table.'
  utter_not_dropping:
    - text: 'I will not drop anything. If something has gone already, "undo" brings it back.'
  utter_nothing_running:
    - text: "Nothing is running."
  utter_progress:
    - text: "Working on it. {progress}"
      buttons: &stop
        - title: Stop
          payload: '/stop{{"job": "{job}"}}'
  utter_waiting:
    - text: "Waiting for other work to finish. Yours is {place} in the queue."
      buttons: *stop
  utter_done:
    - text: "Done in {seconds} s."
  utter_details:
    - text: "Details"
  utter_answer_deleted:
    - text: "That answer has been deleted, so I have nothing more on it."
  utter_stopped:
    - text: "Stopped."
  utter_needs_decision:
    - text: "Paused for a decision."
  utter_pressed_already:
    - text: "That button has been pressed already, so I ran nothing."
  utter_stale_button:
    - text: "That button is out of date, so I ran nothing. Ask again and I'll make a fresh plan."
  utter_rasa_down:
    - text: "My Rasa server isn't answering, so I'm reading messages with my built-in model. Carry on as usual."

  # The guided path's questions. Their metadata holds the buttons' titles and the replies to "explain" and "example".
  utter_guide_outcome:
    - text: "Do you want to predict {label}?"
      metadata:
        titles: {predict: "Predict {label}"}
        explanation: >-
          I would learn from your rows how {label} follows from the other columns. That gives predictions for new rows,
          and shows what influences it.
        example: "From last year's loans, a bank learns which new applicants are likely to repay, and what tells them apart."
  utter_guide_relations:
    - text: "Do you want to find relationships between the columns?"
      metadata:
        titles: {relations: Find relationships}
        explanation: "I would look for columns that rise and fall together, or for values that turn up in the same rows."
        example: "Ice cream sales rise with the temperature, and shoppers who buy bread tend to buy butter."
  utter_guide_groups:
    - text: "Do you want to sort the rows into groups of similar ones?"
      metadata:
        titles: {groups: Find groups}
        explanation: "I would put rows that resemble one another together, and say what sets each group apart."
        example: "A shop's customers might fall into bargain hunters, regulars and rare big spenders."
  utter_guide_other:
    - text: "Do you want to predict a column of your choice?"
      metadata:
        titles: {other: Choose a column to predict}
        explanation: "You name a column, and I learn from your rows how it follows from the others."
        example: "From a list of sold houses, I could estimate the price of one that is not sold yet."
  utter_guide_target:
    - text: "Which column do you want to predict?"
      metadata:
        more: "For any of the {more}, type its name or a part of it."
        explanation: "That is the outcome: the column that you would like to know in advance, or to understand."
        example: "In a table of loans it would be whether each was repaid; in a table of houses, the price."
  utter_guide_focus:
    - text: "Do you want a prediction of {target}, or the factors that influence it?"
      metadata:
        titles: {predict: A prediction, factors: Influencing factors}
        explanation: >-
          Both build a model. With a prediction I report how often it is right on rows that it has not seen; with
          factors, which columns matter most for {target}.
        example: >-
          A prediction: "the model spots 8 in 10 late payers". Factors: "late payment goes most with a short credit
          history".
  utter_guide_among:
    - text: "Shall I look at how the numbers move together, or at which categories turn up together?"
      metadata:
        titles: {numbers: Numbers, categories: Categories}
        explanation: "For numbers I measure correlations. For categories I look for if-then rules, with numbers cut into bands."
        example: 'Numbers: "weight rises with height". Categories: "of those who buy bread, 70% also buy butter".'
  utter_guide_scope:
    - text: "Shall I use all the columns, or only some?"
      metadata:
        titles: {all: All of them, some: Only some}
        explanation: "All is usually best. Fewer columns give a simpler result, and let you leave out what you would not know in time."
        example: "To predict who cancels, leave out the reason for cancelling: it is only known afterwards."
  utter_guide_how:
    - text: "Shall I pick the columns automatically, or will you pick them by hand?"
      metadata:
        titles: {automatic: Automatically, manual: By hand}
        explanation: "Automatically, I keep the columns that tell the most. By hand, you name those to leave out or to use."
        example: 'You could say "the best 5", or "by hand" and then name the columns.'
  utter_guide_columns:
    - text: 'Which columns shall I leave out? Or say "only" and name those to use.'
      metadata:
        titles: {drop: Leave out the ticked ones, keep: Use only the ticked ones}
        more: "The list leaves off {more}, which you can name by typing."
        ranges: "A run such as {runs} works too."
        explanation: "Columns that are left out play no part in this analysis. They stay in your table."
        example: 'You could say "height and weight" to leave those out, or "only height and weight" to use just those.'
  # What may be said before one of those questions, or after the last.
  utter_guide_begin:
    - text: "Let's find a question step by step."
      metadata: {title: Guide me}
  utter_guide_turned_down:
    - text: "All right, I won't run that. Tell me what should be different, or let's find it step by step."
  utter_guide_not_understood:
    - text: "I didn't understand that. Fill in a form, or let's find a question step by step."
  utter_guide_unknown:
    - text: "I didn't understand that."
  utter_guide_pick:
    - text: "I need one of these to go on."
  utter_guide_no_ticks:
    - text: "Tick or type at least one column."
  utter_guide_several_outcomes:
    - text: "That fits several columns, and I predict one at a time."
  utter_guide_ambiguous:
    - text: "One of those names could be {columns}, so please give the list again with its full name."
  utter_guide_unclear:
    - text: "I can't tell which of those you want left out, so nothing is yet."
  utter_guide_no_outcome:
    - text: "I can't predict {column}: that takes numbers or categories that vary, not ids, dates or free text."
  utter_guide_outcome_named:
    - text: "{column} is what I will predict, so it is never an input. Please name only other columns."
  utter_guide_nothing:
    - text: "Then ask in your own words, say for a count, an average, a chart or a forecast, or start from one of these."
  utter_guide_too_small:
    - text: "This table is too small for models or patterns. Try naming the column you mean, or start from one of these."

  utter_sorry:
    - text: >-
        Sorry, something went wrong on my side, and you can carry on asking. If it happens again, give whoever runs me
        this reference: {reference}.

session_config:
  session_expiration_time: 0
  carry_over_slots_to_new_session: true
