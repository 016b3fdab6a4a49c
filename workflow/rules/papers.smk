from betonflow.analyses.papers import tables

analysis = Analysis("papers")


use rule make_table as tabulate_claims with:
    input:
        by_seed=if_built("ablation_pairs"),
        searches=if_built("search_pairs"),
        pairs=if_built("validation_pairs"),
    output:
        analysis.table(
            "claims",
            "The papers' claims on these data: the RMSE of the claimed winner minus the other's, "
            "with a 95% interval.",
        ),
    params:
        call(tables.claims),


use rule make_table as tabulate_published with:
    input:
        unpack(compared_tables),
        data_match=paths.table("data_match"),
        claims=paths.table("claims"),
    output:
        analysis.table(
            "published",
            "Each published number beside ours, with our standard deviation over seeds or folds.",
            when=PAPER,
        ),
    params:
        call(tables.comparison, paper=PAPER, departure=Plan.departure),
