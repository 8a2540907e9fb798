title: Planning a campaign
description: Synthetic data. A sale is worth 900 and a call costs 40. How far down the list should the team go?
data: data/synthetic-leads.csv.gz
outcome: converted
score: score
nouns: {rows: leads, events: sales}
diagnostics:
- plot:
    id: profit
    title: Gain from working down the list
    caption: 'Selecting the top {best_selected} of {share_noun} gains most: {best_gain}, against {all_gain} from
      selecting all.'
    labels: {subtitle: 'Value {value} for each of the {events_noun} found; cost {cost} for each of the {share_noun}
        selected'}
    layers:
    - {geom: hline, yintercept: 0.0, color: '#8C8C8C'}
    - stat:
        profit: {value: 900.0, cost: 40.0}
      geom: path
      aes: {x: selected, y: gain, color: model}
      linewidth: 0.7
    - stat:
        profit: {value: 900.0, cost: 40.0}
      geom: point
      aes: {x: best_selected, y: best_gain, color: model}
      size: 2.5
    - stat:
        profit: {value: 900.0, cost: 40.0}
      geom: text
      aes: {x: best_selected, y: best_gain, label: '{best_gain}

          at scores of {best_threshold} {or_beyond}'}
      size: 3.3
      repel: true
    guide: The peak is the best place to stop. It was found on these same rows, so expect a little less on new ones.
- plot:
    id: smear-capture
    title: Share of {events_noun} caught at each cut-off
    caption: The top {top_share} of {share_noun} hold {top_capture} of all {events_noun}, {top_lift} times what
      chance would give.
    labels: {subtitle: '{each_dot} Orange line: the overall rate, {base_rate}.', y: 'Share of all {events_noun}
        that score {beyond}'}
    layers:
    - stat: dots
      geom: point
      aes: {x: score, y: capture, alpha: alpha, color: outcome}
      size: 0.5
    - stat: dots
      geom: vline
      aes: {xintercept: base_rate}
      color: '#FF8C00'
    - stat:
        cutoffs:
          at: [0.05, 0.25]
      geom: vline
      aes: {xintercept: threshold}
      color: grey30
      linewidth: 0.4
      linetype: dashed
    - stat:
        cutoffs:
          at: [0.05, 0.25]
      geom: text
      aes: {x: threshold, label: '{threshold} {or_beyond}: {selected} of {share_noun},

          {recall} of {events_noun}', y: recall}
      size: 3.1
      repel: true
    guide: Each red dot is an event, at the share of all events that a cut-off there would catch. The blue strip
      is everyone else.
    table: thresholds
- plot:
    id: thresholds
    title: What each threshold selects
    caption: Precision and recall balance best when selecting scores of {best_threshold} {or_beyond}, where F1 is
      {best_f1}.
    labels: {y: Share}
    scales:
      color:
        values: {Precision: '#000000', Recall: '#8B0000', Specificity: '#00008B', F1: '#FF8C00', Selected: '#8C8C8C'}
    layers:
    - stat: thresholds
      geom: line
      aes: {x: threshold, y: precision, color: '''Precision'''}
      linewidth: 0.7
    - stat: thresholds
      geom: line
      aes: {x: threshold, y: recall, color: '''Recall'''}
      linewidth: 0.7
    - stat: thresholds
      geom: line
      aes: {x: threshold, y: specificity, color: '''Specificity'''}
      linewidth: 0.7
    - stat: thresholds
      geom: line
      aes: {x: threshold, y: f1, color: '''F1'''}
      linewidth: 0.7
    - stat: thresholds
      geom: line
      aes: {x: threshold, y: selected, color: '''Selected'''}
      linewidth: 0.7
    - stat:
        cutoffs:
          at: [0.05, 0.1, 0.25]
      geom: vline
      aes: {xintercept: threshold}
      color: grey30
      linetype: dashed
    - stat:
        cutoffs:
          at: [0.05, 0.1, 0.25]
      geom: table
    guide: Choose a threshold along the bottom and read off what it selects. F1 balances precision against recall.
    table:
      cutoffs:
        at: [0.05, 0.1, 0.25]
- plot:
    id: sensitivity_specificity
    title: Sensitivity and specificity
    caption: Selecting scores of {ks_score} {or_beyond} catches {ks_sensitivity} of {events_noun} and leaves {ks_specificity}
      of the rest alone.
    labels: {y: Share}
    scales:
      color:
        values: {Sensitivity: '#8B0000', Specificity: '#00008B'}
    layers:
    - stat: roc
      geom: line
      aes: {x: threshold, y: sensitivity, color: '''Sensitivity'''}
      linewidth: 0.7
    - stat: roc
      geom: line
      aes: {x: threshold, y: specificity, color: '''Specificity'''}
      linewidth: 0.7
    guide: Catching more events (sensitivity) means sparing fewer of the rest (specificity); the curve shows the
      price.
- plot:
    id: precision_recall
    title: Precision and recall
    caption: When {half_recall} of {events_noun} are caught, {half_precision} of the selected {rows_noun} are {events_noun},
      against {outcome_mean} overall.
    labels: {subtitle: 'Average precision {average_precision}'}
    scales:
      y:
        include: [0.0]
    layers:
    - stat: precision_recall
      geom: hline
      aes: {yintercept: outcome_mean}
      color: '#8C8C8C'
    - stat: precision_recall
      geom: step
      aes: {x: recall, y: precision, color: model}
      linewidth: 0.7
      direction: vh
    guide: Moving right catches more events, but among more false alarms. The grey line is what picking by chance
      gives.
- plot:
    id: decision_curve
    title: Decision curve
    caption: Acting on the score beats both acting on all and acting on none at {ahead} of the thresholds up to
      {reach}.
    labels: {subtitle: 'Dashed grey: act on all. Solid grey: act on none'}
    layers:
    - {geom: hline, yintercept: 0.0, color: '#8C8C8C'}
    - stat: net_benefit
      geom: path
      aes: {x: threshold, y: treat_all}
      color: '#8C8C8C'
      linetype: dashed
      fit: false
    - stat: net_benefit
      geom: path
      aes: {x: threshold, y: net_benefit, color: model}
      linewidth: 0.7
    guide: Find the chance at which you would act. The model is worth using there if its curve is above both grey
      lines.
- plot:
    id: calibration
    title: Calibration curve
    caption: For every 100 {events_noun} predicted, {per_hundred} happened.
    labels: {subtitle: 'Slope {calibration_slope}, intercept {calibration_intercept} (ideally 1 and 0)', footnote: Bars
        show where the scores lie., y: 'Actual {measure}'}
    layers:
    - stat: histogram
      geom: rect
      aes: {xmin: start, xmax: end, ymax: height}
      ymin: 0.0
      fill: grey70
    - {geom: abline, color: '#8C8C8C'}
    - stat: smooth
      geom: ribbon
      aes: {x: score, ymin: low, ymax: high}
      fill: grey60
      alpha: 0.4
    - stat: smooth
      geom: line
      aes: {x: score, y: outcome_mean, color: model}
      linewidth: 0.7
    - {stat: recalibration, geom: table}
    guide: The curve should follow the grey diagonal. A slope under 1 means that scores are too extreme; an intercept
      above 0, that they are too low.
    table: smooth
- plot:
    id: segment-source
    title: Predicted and actual, by {field}
    caption: The clearest gap is at {field} {worst}, with {worst_outcome} actual against {worst_score} predicted;
      {agreement}.
    labels: {subtitle: '{n} {rows_noun}; overall, {outcome_mean} actual; {score_mean} predicted', x: '{Measure}'}
    layers:
    - stat:
        segments: {by: source}
      geom: pointrange
      aes: {y: segment, x: outcome_mean, xmin: low, xmax: high, color: actual}
      size: 2.0
    - stat:
        segments: {by: source}
      geom: point
      aes: {y: segment, x: score_mean, color: predicted}
      size: 2.6
      shape: diamond
    guide: Each point is one segment. Where its interval misses the prediction, the model is off for that kind of
      row.
