# The acceptance rules of EN 206, from secondary sources. Check them against your national annex.
# To change them, copy this file and give the copy to `betonflow monitor --code`.
#
# Each limit is  factor × specified strength + margin + sds × standard deviation.
# `above`, `at_least`, `below` and `at_most` restrict it to some specified strengths.
# Of the limits in a list that apply, the highest counts.
title: EN 206

# The results that are assessed: those of the last days, or further back until there are enough.
period: {days: 90, results: 15}

# Production is continuous once this many earlier results, over this many days, give its σ.
# Until then it is initial.
sigma: {results: 35, days: 90}

# The largest range of one test's specimens, as a share of their mean, by their number.
# No source confirmed this 15%.
specimen_range: {2: 0.15}

# What the SD is multiplied by in `required_mean`, by the number of results. With fewer results than
# the first entry, `required_mean_of_few` applies. 50 is 35 results for σ, and 15 to assess.
sd_factors: {50: 1}

units:
  MPa:
    each_result: [{margin: -4}]
    # Initial production: the mean of any three consecutive results.
    mean_of_three: [{margin: 4}]
    # Continuous production: the mean of the period, in place of the means of three.
    mean_of_period: [{sds: 1.48}]
    # The least mean that a mix is advised to have. These are not the standard's: they are the means
    # at which about nine periods in ten meet the criteria above.
    required_mean: [{sds: 1.8}]
    required_mean_of_few: [{margin: 4, sds: 1.3}]
