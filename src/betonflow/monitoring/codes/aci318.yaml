# The acceptance rules of ACI 318, and the required mean of ACI 301, from secondary sources.
# To change them, copy this file and give the copy to `betonflow monitor --code`.
#
# Each limit is  factor × specified strength + margin + sds × standard deviation.
# `above`, `at_least`, `below` and `at_most` restrict it to some specified strengths.
# Of the limits in a list that apply, the highest counts.
title: ACI 318

# The results that are assessed: those of the last days, or further back until there are enough.
period: {days: 90, results: 15}

# The largest range of one test's specimens, as a share of their mean, by their number.
specimen_range: {2: 0.08, 3: 0.095}

# What the SD is multiplied by in `required_mean`, by the number of results. With fewer results than
# the first entry, `required_mean_of_few` applies.
sd_factors: {15: 1.16, 20: 1.08, 25: 1.03, 30: 1}

units:
  psi:
    each_result: [{at_most: 5000, margin: -500}, {above: 5000, factor: 0.9}]
    mean_of_three: [{margin: 0}]
    required_mean:
      - {sds: 1.34}
      - {at_most: 5000, sds: 2.33, margin: -500}
      - {above: 5000, sds: 2.33, factor: 0.9}
    required_mean_of_few:
      - {below: 3000, margin: 1000}
      - {at_least: 3000, at_most: 5000, margin: 1200}
      - {above: 5000, factor: 1.1, margin: 700}
  MPa:
    each_result: [{at_most: 35, margin: -3.5}, {above: 35, factor: 0.9}]
    mean_of_three: [{margin: 0}]
    required_mean:
      - {sds: 1.34}
      - {at_most: 35, sds: 2.33, margin: -3.5}
      - {above: 35, sds: 2.33, factor: 0.9}
    required_mean_of_few:
      - {below: 21, margin: 7}
      - {at_least: 21, at_most: 35, margin: 8.3}
      - {above: 35, factor: 1.1, margin: 5}
