title: Quarterly validation
description: Synthetic data. A scorecard against a boosted challenger, overall and by occupancy.
data: {path: data/synthetic-mortgages.csv.gz, where: balance >= 50000}
outcome: defaulted
models:
  scorecard: {score: pd_scorecard}
  boosted: {score: pd_boosted}
slices: [occupancy]
nouns: {rows: loans, events: defaults}
diagnostics:
- plot:
    id: summary
    title: Summary
    caption: Over {n} {rows_noun}, the actual {average} is {outcome_mean}, against {score_mean} predicted.
    layers:
    - {stat: metrics, geom: table}
    guide: Each metric uses every row. Where a metric has an interval, its true value very likely lies inside.
- plot:
    id: roc
    title: ROC curve
    caption: Picked at random, one of the {events_noun} outranks one of the rest {auc:percent} of the time; chance
      would give 50%.
    labels: {subtitle: 'AUC {auc}{auc_interval}', footnote: '{independence}'}
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat: roc
      geom: path
      aes: {x: fpr, y: tpr, color: model}
      linewidth: 0.7
    guide: The closer the curve comes to the top left corner, the better the ranking. The diagonal is a coin toss.
- plot:
    id: decile
    title: Predicted and actual, in {groups} equal groups by score
    caption: The actual {average} runs from {bottom_outcome} in the lowest group to {top_outcome} in the highest;
      {agreement}.
    labels: {subtitle: '{n} {rows_noun}; overall, {outcome_mean} actual; {score_mean} predicted'}
    scales: {equal: true}
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat: groups
      geom: pointrange
      aes: {x: score_mean, y: outcome_mean, ymin: low, ymax: high, color: model}
      size: 2.0
    guide: Each point is an equal group of rows. On the grey line the prediction was right; above it, too low; below,
      too high.
- plot:
    in: whole
    id: ks
    title: Separation (Kolmogorov-Smirnov)
    caption: Scores of {ks_score} {or_beyond} take in {ks_events} of {events_noun} and {ks_others} of the rest,
      the widest gap at any score.
    labels: {footnote: '{cropped}', x: '{score_name}', y: Share with this score or lower}
    layers:
    - stat: distributions
      geom: step
      aes: {x: score, y: share, color: outcome}
      linewidth: 0.7
      fit: false
    - stat: distributions
      geom: blank
      aes: {x: axis_from}
      y: 0.0
    - stat: distributions
      geom: blank
      aes: {x: axis_to}
      y: 1.0
    - stat: distributions
      geom: segment
      aes: {x: ks_score, xend: ks_score, y: gap_event, yend: gap_other}
      linetype: dashed
    - stat: distributions
      geom: text
      aes: {x: ks_score, y: gap_middle, label: 'KS {ks} at {ks_score}'}
      repel: true
    facet: {by: model, scales: fixed}
    guide: The further apart the two curves lie, the better the score separates events from the rest. KS is the
      widest gap.
- plot:
    in: whole
    id: trend-originated
    title: Predicted and actual, along {field}
    caption: Along {field}, {agreement}.
    labels: {y: '{Measure}'}
    layers:
    - stat:
        periods: {period: quarter, by: originated}
      geom: ribbon
      aes: {x: position, ymin: low, ymax: high}
      fill: '#8C8C8C'
      alpha: 0.3
    - stat:
        periods: {period: quarter, by: originated}
      geom: line
      aes: {x: position, y: outcome_mean, color: actual}
    - stat:
        periods: {period: quarter, by: originated}
      geom: point
      aes: {x: position, y: outcome_mean, color: actual}
    - stat:
        periods: {period: quarter, by: originated}
      geom: line
      aes: {x: position, y: score_mean, color: predicted}
      linewidth: 0.8
    - stat:
        periods: {period: quarter, by: originated}
      geom: point
      aes: {x: position, y: score_mean, color: predicted}
      size: 1.0
    guide: The coloured line should stay inside the grey band around what really happened. A widening gap is drift.
- plot:
    models: [scorecard]
    in: whole
    id: stability
    title: Stability against the reference
    caption: 'The scores have moved {shift} since the reference: their stability index is {psi}.'
    labels: {x: '', color: ''}
    layers:
    - stat:
        psi_bins:
          reference: {path: data/synthetic-mortgages-development.csv.gz}
          features: [fico, purpose]
      geom: col
      aes: {x: bin, y: share, fill: population}
    facet: {by: heading, scales: free}
    guide: By the usual rule of thumb, an index under 0.1 is a small shift and one over 0.25 a large one.
- plot:
    in: whole
    id: drift
    title: Stability across {field}
    caption: 'Compared with {base}, the scores have moved {shift}: the index is highest in {furthest}, at {psi}.'
    labels: {subtitle: 'Dashed lines: 0.1 and 0.25, the usual marks of a moderate and a large shift', x: '{field}'}
    layers:
    - stat:
        psi: {by: originated, period: quarter}
      geom: col
      aes: {x: population, y: psi, fill: model}
    - {geom: hline, yintercept: 0.1, color: '#FF8C00', linetype: dashed}
    - {geom: hline, yintercept: 0.25, color: '#FF8C00', linetype: dashed}
    guide: By the usual rule of thumb, an index under 0.1 is a small shift and one over 0.25 a large one.
checks:
- {metric: auc, min: 0.7}
- {metric: auc, models: boosted, against: scorecard, min: 0}
- {metric: psi, models: scorecard, max: 0.25}
- {metric: actual_over_expected, min: 0.8, max: 1.25, in: each, severity: warn}
