# Any field can split any figure.
title: Figures by group
description: Synthetic data. A boosted default model, taken apart by the fields of its loans.
data: data/synthetic-mortgages.csv.gz
outcome: defaulted
score: pd_boosted
nouns: {rows: loans, events: defaults}
fields:
  fico: {label: FICO score, edges: [640, 680, 720, 760]}
  ltv: {label: Loan to value, edges: [70, 80, 90]}
  originated: Origination
  dti: {label: Debt to income, edges: 36}
  purpose: Purpose
  occupancy: Occupancy
  state: {label: State, max_levels: 12}
  defaulted: Defaulted
diagnostics:
  - distribution
  - calibration: {id: calibration-by-group, color: dti, facet: occupancy}
  - roc: {id: roc-by-purpose, color: purpose}
  - heatmap: {x: state, y: ltv, metric: actual_over_expected}
  - plot:
      id: stacked-bars
      title: Loans by FICO score and outcome
      layers:
        - {stat: {metric: n}, geom: col, aes: {x: fico, y: n, fill: defaulted}, position: stack}
  - confusion: {at: 0.2}
  - plot:
      id: boxes
      title: Scores by purpose and outcome
      layers:
        - {stat: quantiles, geom: boxplot, aes: {x: purpose, color: defaulted}}
  - compare: {by: state, metric: auc, sort: value}
  - trend: {by: originated, period: quarter, metric: auc}
  - decile: {groups: 5, facet: {rows: dti, cols: occupancy}}
