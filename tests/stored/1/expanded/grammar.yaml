title: Figures of your own
description: Real answers from the 1996 American National Election Studies (public domain), as statsmodels ships
  them, drawn with layers composed by hand.
data: data/anes96.csv.gz
outcome: {column: vote, positive: Dole}
score: p_dole
nouns: {rows: voters, events: Dole votes}
diagnostics:
- plot:
    id: precision-by-threshold
    title: Precision as the threshold rises
    caption: F1 peaks at {best_f1}, at a threshold of {best_threshold}.
    layers:
    - stat: thresholds
      geom: area
      aes: {x: threshold, y: precision}
      fill: steelblue
      alpha: 0.25
    - stat: thresholds
      geom: line
      aes: {x: threshold, y: precision}
      color: steelblue
    - stat: groups
      geom: rug
      aes: {x: score_mean}
    - {geom: vline, xintercept: 0.5, color: orange}
- plot:
    id: decile-logit
    title: The same deciles, on the log-odds scale
    caption: The actual {average} runs from {bottom_outcome} in the lowest group to {top_outcome} in the highest;
      {agreement}.
    labels: {subtitle: '{n} {rows_noun}; overall, {outcome_mean} actual; {score_mean} predicted'}
    scales:
      x: {transform: logit}
      y: {transform: logit}
      equal: true
    theme: classic
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat: groups
      geom: pointrange
      aes: {x: score_mean, y: outcome_mean, ymin: low, ymax: high, color: model}
      size: 2.0
    - stat: groups
      geom: text
      aes: {x: score_mean, y: outcome_mean, label: group}
      size: 3.0
      repel: true
    guide: Each point is an equal group of rows. On the grey line the prediction was right; above it, too low; below,
      too high.
- plot:
    id: two-panels
    title: By education, and by age
    caption: Overall, {outcome_mean} of {n} voters chose Dole.
    panels:
    - - layers:
        - stat:
            segments: {by: educ}
          geom: col
          aes: {x: segment, y: outcome_mean}
          fill: grey70
        - stat:
            segments: {by: educ}
          geom: errorbar
          aes: {x: segment, ymin: low, ymax: high}
          width: 0.3
        labels: {x: Level of education}
      - layers:
        - stat:
            segments: {by: age}
          geom: point
          aes: {x: segment, y: outcome_mean, size: n}
        labels: {x: Age}
