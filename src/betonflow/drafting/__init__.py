"""Drafting a study from a table, for `init`, with questions on whatever is not sure.

Start with decide.py, which gives each column a reading in a fixed order of steps. A reading
(readings.py) says what the column is used as, and what its header and its values show. The steps
are target.py, labels.py, ingredients.py, age.py, derived.py, outcomes.py and inputs.py. They work
on the profiles of columns.py, after options.py has applied what the user said.

opening.py opens the table. draft.py turns the readings into a study, through study_target.py,
study_inputs.py and mixes.py, and questions.py groups the readings that are not sure. study_file.py
writes the study, and account.py describes it, with the warnings of typos.py. review.py describes
an existing study and puts its questions again, for `check`.
"""
