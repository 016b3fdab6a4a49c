"""The tables, figures and written findings of each analysis.

Each subpackage belongs to the rule file of the same name in workflow/rules/. The rules call the
functions in its tables.py and figures.py. The notebook of that name calls those in findings.py,
which turn the finished tables into sentences. The models under study are fitted earlier, in
`betonflow.training`.

Three modules are shared. holdouts.py tabulates fits on random train/test splits, verdicts.py
compares our numbers with published ones, and fusion_page.py has text for the residual-fusion page.

Start with seeds/, the smallest complete example.
"""
