"""A plant's production, reviewed from its register: `betonflow monitor`.

Start with review.py, whose `monitor` answers four questions, each from a module of its own:

1. open_batches.py: which batches that await their result are at risk?
2. changes.py: has the level or the scatter changed? specimens.py lists doubtful specimens.
3. conformity.py: does each class conform, under the acceptance rules of rules.py?
4. advice.py: what should each mix change?

records.py arranges the register by batch, as it stood on one day, with the classes that classes.py
reads, and forecasts.py sets it beside a model's predictions. findings.py puts the answers into
sentences. docs/production.md has the method.
"""
