title: Diamond prices
description: Real prices from ggplot2's diamonds data, as plotnine ships it, against a boosted model on held-out
  stones.
data: data/diamonds.csv.gz
outcome: price
score: predicted
nouns: {rows: diamonds}
diagnostics:
- plot:
    id: summary
    title: Summary
    caption: Over {n} {rows_noun}, the actual {average} is {outcome_mean}, against {score_mean} predicted.
    layers:
    - {stat: metrics, geom: table}
    guide: Each metric uses every row. Where a metric has an interval, its true value very likely lies inside.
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
    id: residuals
    title: Errors along the prediction
    caption: The prediction misses the actual {measure} by {mae} on average, where the mean is {outcome_mean}.
    labels: {subtitle: 'Line: the median error. Bands: the middle 50% and 80% of errors'}
    layers:
    - stat: residual_points
      geom: point
      aes: {x: score, y: residual}
      alpha: 0.25
      size: 0.5
    - stat: residual_bands
      geom: ribbon
      aes: {x: score_mean, ymin: q10, ymax: q90}
      fill: '#3366FF'
      alpha: 0.2
    - stat: residual_bands
      geom: ribbon
      aes: {x: score_mean, ymin: q25, ymax: q75}
      fill: '#3366FF'
      alpha: 0.3
    - {geom: hline, yintercept: 0.0, color: '#8C8C8C'}
    - stat: residual_bands
      geom: line
      aes: {x: score_mean, y: q50}
      color: '#3366FF'
      linewidth: 0.9
    guide: Points above zero were predicted too low. The bands should straddle zero all along; their height is the
      usual error.
    table: residual_bands
- plot:
    id: lorenz
    title: Lorenz curve
    caption: The half of {share_noun} with the lowest predictions holds {lower_half} of all {events_noun}.
    labels: {subtitle: 'Gini {lorenz_gini}'}
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat: lorenz
      geom: path
      aes: {x: weight_share, y: outcome_share, color: model}
      linewidth: 0.7
    guide: The further the curve sags below the diagonal, the better the score tells small outcomes from large ones.
