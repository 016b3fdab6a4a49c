from betonflow.analyses.design import figures, tables

analysis = Analysis("design")
DESIGNABLE = lambda plan: plan.designable


use rule make_table as tabulate_designs with:
    input:
        model=paths.saved_model("blend"),
    output:
        analysis.table(
            "designs",
            "The mix of least CO₂ for each strength, with a 5% chance of a test below it. Each is a "
            "proposal for a trial batch. CO₂ (kg) and cost (US$) are indicative, per unit volume.",
            when=DESIGNABLE,
        ),
    params:
        call(tables.designs),


use rule collect_values as collect_tested_mixes with:
    input:
        model=paths.saved_model("blend"),
    output:
        analysis.values("tested_mixes"),
    params:
        call(tables.tested_mixes),


use rule draw_figure as plot_front with:
    input:
        designs=paths.table("designs"),
        tested=paths.values("tested_mixes"),
    output:
        analysis.figure(
            "front",
            "The least indicative CO₂ for each required strength, over the tested mixes. A designed "
            "mix keeps a margin for its 5% risk, which one test's result does not.",
            when=DESIGNABLE,
        ),
    params:
        draw(figures.front),


use rule make_table as tabulate_backtest with:
    input:
        data=paths.DATA,
        model=paths.saved_model("blend"),
        fits=fits(["blend"], Plan.new_mixes),
        blends=estimators(["blend"], Plan.new_mixes),
    output:
        analysis.table(
            "backtest",
            "In each validation fold, the held-out real mix of least CO₂ that meets the design "
            "rule: how many passed their own test, and their saving on the median mix that passed.",
            when=DESIGNABLE,
        ),
    params:
        call(tables.backtest, level=Plan.level),
