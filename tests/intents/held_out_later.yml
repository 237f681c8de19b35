# Model-written replies, by a second writer. Never tune on them: see docs/dialogue.md.
version: "3.1"

nlu:
  - intent: affirm
    examples: |
      - yes that's what I want
      - yep, run that
      - that works for me
      - ok do that then
      - looks right, carry on
      - yeah go for it please
      - perfect, start
      - that's the one, run it
      - alright, kick it off
      - y please
      - fine, proceed
      - good plan, do it
      - okay let's run it
      - absolutely, go on
      - yess go
      - please go ahead with it

  - intent: deny
    examples: |
      - no that isn't it
      - nope, not what I'm after
      - don't run that one
      - that's the wrong analysis
      - definitely not that
      - hmm no, that's not it
      - I didn't ask for this
      - no, you got it wrong
      - not what I had in mind

  - intent: cancel
    examples: |
      - oh just forget it
      - cancel that please, thanks
      - stop running it
      - abort the whole thing
      - please stop now
      - kill the job please
      - scrap it, I don't need it
      - halt that
      - cancel this run
      - actually don't bother

  - intent: change
    examples: |
      - I'd like to adjust the plan
      - can I edit that first
      - let me modify it a bit
      - need to change something
      - I want to tweak a couple of things
      - could we alter it slightly
      - change the plan please
      - let me amend that
      - I'd like to make one change
      - hang on, I want to edit it

  - intent: explain
    examples: |
      - what would that actually involve
      - sorry, could you put that more plainly
      - I don't understand the plan at all
      - explain that a bit more please
      - what's all that supposed to do
      - can you describe it in simpler words
      - that's gibberish to me
      - more detail on this please
      - I'm not sure what you're proposing
      - what do you mean by all that
      - please talk me through it first
      - why is that the plan

  - intent: example
    examples: |
      - could you show an example of it
      - an example might help me
      - give me one example please
      - have you got a concrete example
      - example first please
      - can you illustrate with a case
      - I'd like an example of that
      - show me a quick example

  - intent: undo
    examples: |
      - undo what you did there
      - please put it back as it was
      - revert that last change please
      - can you roll that back
      - oops, take that back
      - I want the previous table back
      - undo the change you just made
      - reverse that edit
      - restore it to how it was

  - intent: help
    examples: |
      - what sort of stuff can you do
      - how am I meant to use you
      - I need a bit of help
      - what questions are you able to answer
      - how does this bot work exactly
      - show me how to use this
      - which file formats do you take
      - I've never used this before, help

  - intent: greet
    examples: |
      - hello there bot
      - good afternoon dawbot
      - hiya, you there?
      - hello, anyone home

  - intent: thanks
    examples: |
      - great, thank you so much
      - cheers, that's useful
      - thank you, very helpful

  - intent: aside
    examples: |
      - Helen, could you take this one?
      - @tariq have a look when you can
      - I'll bring it up at the next team meeting
      - haha that's grim
      - sorry all, running late again
      - Marcus, is this what you were after?
      - I'll send it on to the auditors
      - back in twenty
      - my laptop is about to die
      - thanks Gwen, you're a star
      - let's discuss after lunch
      - has anyone seen my notebook
      - see you all on Monday
      - Yara was right about this

  - intent: ask
    examples: |
      - how many tickets were reopened
      - median rent by borough
      - which supplier is slowest
      - is there a link between sleep and marks
      - what's driving refunds
      - chart the weekly signups
      - forecast demand to December
      - are there any odd invoices
      - sort the donors into types
      - who is likely to drop out
      - now just the night shift
      - same thing by warehouse
      - as a pie this time
      - yes but leave out the interns
      - ok and for last winter?
      - take the postcode out and run it again
      - back to all branches
      - as a spreadsheet please
      - the chart you made first
      - stop, 200 rows will do
      - go ahead but with five groups
      - make the bars green
      - 3 means withdrawn
      - yep call that margin
      - a regular is anyone with over ten visits
      - 1 is female, 2 is male
      - by spend I mean the basket total
      - those are in kilos
      - let's name that the overdue rate
      - 0 stands for never smoked
      - yes, and refer to it as load
      - when I say staff I mean the permanent ones
      - make me a fake copy to share
      - I need 500 made-up rows like these
      - can you invent a table of pretend orders
      - generate a synthetic version without names
      - dummy patients for a training course please
      - is the fake one safe to publish
      - pad it out with artificial examples
      - how did you get that percentage
      - where's that number from
      - show me the sums behind it
      - that can't be right, we had far more
      - what did you base that on
      - how'd you work that one out
      - which rows did you use for that
      - three bullets for the trustees
      - boil it down to two lines for an email
      - give me the takeaways
      - write the methods bit for my paper
      - sum up everything so far
      - four bullet points please
      - really? show me
      - let me see it
      - go on then, show me that
      - can I see that as a chart
      - show me those rows
      - how much can I trust that forecast
      - do the groups line up with region
      - send me the script to redo this
      - what would change the outcome for row 12
      - delete what I uploaded
      - what's in this spreadsheet
      - cancellations by month
      - explain the prediction for customer 88
