title: Inside a mortgage model
description: Synthetic data. Where a boosted default model is right and wrong, and how it responds to its inputs.
data: data/synthetic-mortgages.csv.gz
outcome: defaulted
score: pd_boosted
model: models/mortgage.txt
nouns: {rows: loans, events: defaults}
diagnostics:
- plot:
    id: marginal-fico
    title: How the model responds to {feature}
    caption: Among the top-scored {rows_noun}, {effect}.
    labels: {subtitle: 'Each column is a band of {rows_noun} by score. Above: their scores when only {feature} is
        changed. Below: {feature} as it is'}
    size: [12.5, 7.5]
    panels:
    - - layers:
        - stat:
            responses: {feature: fico}
          geom: boxplot
          aes: {x: label, ymin: ymin, lower: lower, middle: middle, upper: upper, ymax: ymax}
        - stat:
            response_outliers: {feature: fico}
          geom: point
          aes: {x: label, y: score}
          alpha: 0.4
          size: 0.3
        labels: {x: '{feature}, set to', y: New score}
        facet: {by: heading, ncol: 6, scales: free_x}
    - - layers:
        - stat:
            band_distribution: {feature: fico}
          geom: col
          aes: {x: value, y: share}
        labels: {x: '{feature}, as it is in the data'}
        facet: {by: heading, ncol: 6, scales: free_levels}
    guide: 'Columns run from the highest scores to the lowest. Below: what the feature looks like there. Above:
      the scores that those same rows get when only this feature is changed.'
- plot:
    id: marginal-purpose
    title: How the model responds to {feature}
    caption: Among the top-scored {rows_noun}, {effect}.
    labels: {subtitle: 'Each column is a band of {rows_noun} by score. Above: their scores when only {feature} is
        changed. Below: {feature} as it is'}
    size: [12.5, 7.5]
    panels:
    - - layers:
        - stat:
            responses: {feature: purpose}
          geom: boxplot
          aes: {x: label, ymin: ymin, lower: lower, middle: middle, upper: upper, ymax: ymax}
        - stat:
            response_outliers: {feature: purpose}
          geom: point
          aes: {x: label, y: score}
          alpha: 0.4
          size: 0.3
        labels: {x: '{feature}, set to', y: New score}
        facet: {by: heading, ncol: 6, scales: free_x}
    - - layers:
        - stat:
            band_distribution: {feature: purpose}
          geom: col
          aes: {x: value, y: share}
        labels: {x: '{feature}, as it is in the data'}
        facet: {by: heading, ncol: 6, scales: free_levels}
    guide: 'Columns run from the highest scores to the lowest. Below: what the feature looks like there. Above:
      the scores that those same rows get when only this feature is changed.'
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
    id: segment-fico
    title: Predicted and actual, by {field}
    caption: The clearest gap is at {field} {worst}, with {worst_outcome} actual against {worst_score} predicted;
      {agreement}.
    labels: {subtitle: '{n} {rows_noun}; overall, {outcome_mean} actual; {score_mean} predicted', footnote: '{labelling}'}
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat:
        segments: {by: fico}
      geom: linerange
      aes: {x: score_mean, ymin: low, ymax: high, alpha: alpha, color: model}
    - stat:
        segments: {by: fico}
      geom: point
      aes: {x: score_mean, y: outcome_mean, color: model}
      size: 2.0
    - stat:
        segments: {by: fico}
      geom: text
      aes: {x: score_mean, y: outcome_mean, label: label}
      size: 3.1
      repel: true
    guide: Each point is one segment. Where its interval misses the prediction, the model is off for that kind of
      row.
- plot:
    id: segment-ltv
    title: Predicted and actual, by {field}
    caption: The clearest gap is at {field} {worst}, with {worst_outcome} actual against {worst_score} predicted;
      {agreement}.
    labels: {subtitle: '{n} {rows_noun}; overall, {outcome_mean} actual; {score_mean} predicted', footnote: '{labelling}'}
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat:
        segments: {by: ltv}
      geom: linerange
      aes: {x: score_mean, ymin: low, ymax: high, alpha: alpha, color: model}
    - stat:
        segments: {by: ltv}
      geom: point
      aes: {x: score_mean, y: outcome_mean, color: model}
      size: 2.0
    - stat:
        segments: {by: ltv}
      geom: text
      aes: {x: score_mean, y: outcome_mean, label: label}
      size: 3.1
      repel: true
    guide: Each point is one segment. Where its interval misses the prediction, the model is off for that kind of
      row.
- plot:
    id: segment-state
    title: Predicted and actual, by {field}
    caption: The clearest gap is at {field} {worst}, with {worst_outcome} actual against {worst_score} predicted;
      {agreement}.
    labels: {subtitle: '{n} {rows_noun}; overall, {outcome_mean} actual; {score_mean} predicted', footnote: '{labelling}'}
    layers:
    - {geom: abline, color: '#8C8C8C'}
    - stat:
        segments: {by: state}
      geom: linerange
      aes: {x: score_mean, ymin: low, ymax: high, alpha: alpha, color: model}
    - stat:
        segments: {by: state}
      geom: point
      aes: {x: score_mean, y: outcome_mean, color: model}
      size: 2.0
    - stat:
        segments: {by: state}
      geom: text
      aes: {x: score_mean, y: outcome_mean, label: label}
      size: 3.1
      repel: true
    guide: Each point is one segment. Where its interval misses the prediction, the model is off for that kind of
      row.
- plot:
    id: weak_spots
    title: Where the model is most wrong
    caption: Of {tested} segments searched, {finding}.
    labels: {x: '{Measure}', y: ''}
    layers:
    - stat:
        weak_spots:
          by: [fico, ltv, dti, state, purpose, occupancy]
      geom: pointrange
      aes: {y: segment, x: outcome_mean, xmin: low, xmax: high, color: actual}
      size: 2.0
    - stat:
        weak_spots:
          by: [fico, ltv, dti, state, purpose, occupancy]
      geom: point
      aes: {y: segment, x: score_mean, color: predicted}
      size: 2.6
      shape: diamond
    - stat:
        weak_spots:
          by: [fico, ltv, dti, state, purpose, occupancy]
      geom: text
      aes: {x: outcome_mean, y: segment, label: flag}
      size: 2.8
      vjust: 0.15
    guide: Among many segments some look wrong by luck. Only those marked are wrong beyond what the search itself
      explains.
