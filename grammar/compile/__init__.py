"""From a study to results: plan, compute, judge the checks, and bind tables to figures."""
