# `extends` takes the theme, the labels and the recipe `by_group` from a file that other specs can share.
extends: style/house.yaml
title: Figures for a journal
description: Synthetic data. Two default models in a house style, each figure one column wide.
data: data/synthetic-mortgages.csv.gz
outcome: defaulted
models: {scorecard: pd_scorecard, boosted: pd_boosted}
diagnostics:
  - roc
  - calibration: {models: boosted}
  - by_group: purpose
  - by_group: {field: fico, metric: actual_over_expected, title: Actual over expected, id: level-by-fico}
