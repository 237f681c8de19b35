# The words that people choose with, by what they do. The longest phrase wins.
roles:
  keep: [keep, kept, retain, include, preserve, leave, leave alone, stay, use them, as is, as they are, as it is]
  drop: [drop, remove, delete, exclude, omit, discard, ditch, bin, lose, rid, out, away, strip, toss, scrap them,
         skip them, skip those, skip the rows, ignore them, ignore those, ignore these, ignore the rows, chuck]
  fill: [fill, impute, imputation, replace, estimate, patch, plug]
  not: [not, never, no need, without, rather than, instead of, avoid, except, excepting, apart from, other than,
        aside from, besides, minus]
  all: [all, every, everything, each, both, the lot, the whole lot]
  only: [only, just, use, plus]
  but: [but]
  break: [",", ";", ".", "!", "&", "+", "/", "-", and, then, so, also, as well as]
  option: [option, choice, number, button, "#"]
  filler: [a, an, the, of, in, to, with, as, them, those, these, that, this, it, they, their, my, our, i, we, you, me,
           is, are, be, was, were, do, does, will, would, can, could, should, let, please, pls, thanks, thank you, ok,
           okay, sure, yeah, yep, fine, good, best, right, correct, go, go for, go by, go ahead, pick, choose,
           select, take, throw, get, want, like, prefer, rather, think, guess, meant, say, need, try, give,
           actually, definitely, probably, obviously, simply, too, instead, anyway, now, hmm, um, sorry, oh, "on", stands for,
           who, someone, has, have, still, any, em, i mean, ones, lets, "=", ":", "(", ")", "'", "\"", "?"]

# Filler too, unless a button has the word.
padding: [mean, come, way, format, style, order, date, match, code, indicate, represent, mark, equal, person, people,
          patient, customer, value]

# What a choice may act on. Where the buttons name one, a reply that names another is a new request.
things: [row, column, gap, outlier, duplicate]

# Words that stand for a word on a button.
same:
  row: [record, line, entry]
  column: [field, variable]
  gap: [missing, missing value, missing data, blank, empty, empty cell, hole, "null", incomplete]
  total: [sum, sum up, add up, add them up, added up]
  average: [avg, mean, typical]
  day: [dd, dmy, dd / mm, dd / mm / yyyy, d / m / y, day month, day month year,
        day / month, day / month / year, day then month, day before month, uk,
        british, european, australian]
  month: [mm, mdy, mm / dd, mm / dd / yyyy, m / d / y, month day, month day year, month then day, month before day,
          month / day, month / day / year, american, usa, us]

numbers: [zero, one, two, three, four, five, six, seven, eight, nine, ten]
ordinals:
  0: [first, 1st, former, top]
  1: [second, 2nd]
  2: [third, 3rd]
  3: [fourth, 4th]
  4: [fifth, 5th]
  -1: [last, latter, bottom, final]

# What a coded value may stand for, matched by meaning: "2 is dead" chooses 2, and "1 is alive" rules 1 out.
happened: [dead, died, death, deceased, event, happened, occurred, left, quit, resigned, churned, cancelled, failed, failure,
           relapsed, defaulted, broke, ended, closed, lost, gone, "yes", "true"]
waiting: [alive, living, survived, censored, stayed, active, ongoing, remaining, retained, working, healthy, open,
          "no", "false"]
