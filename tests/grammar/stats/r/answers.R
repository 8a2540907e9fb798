# Draws synthetic.csv, and writes R's answers for it to answers.json, which test_against_r.py reads.
# The rows are synthetic: they describe nobody. Run `Rscript answers.R` in this folder, with pROC, ROCR, sandwich
# and jsonlite installed.

draw_rows <- function(n = 403) {
  set.seed(1)
  x <- rnorm(n)
  z <- rnorm(n)
  exposure <- round(runif(n, 0.2, 1), 2)
  y <- rbinom(n, 1, plogis(-0.8 + x + 0.6 * z))
  data.frame(
    y = y,
    status = ifelse(y == 1, "Poor", "Good"),
    chance = round(plogis(-1 + 1.3 * x + 0.6 * z), 8),  # no ties
    rounded = round(plogis(-0.7 + 0.8 * x), 2),         # some ties
    grade = findInterval(x + rnorm(n), c(-1, 0, 1, 2)) + 1,  # five values, which only rank
    w = round(runif(n, 1, 3) * (1 + y), 2),
    region = sample(c("east", "north", "south"), n, replace = TRUE),
    amount = round(50 + 10 * x + rnorm(n, sd = 6), 2),
    expected = round(49 + 9 * x, 2),
    exposure = exposure,
    claims = rbinom(n, 1, 0.2 * exposure)  # never clumped, so the Poisson interval is not widened
  )
}

write.csv(draw_rows(), "synthetic.csv", row.names = FALSE, quote = FALSE)
d <- read.csv("synthetic.csv")
stopifnot(!anyDuplicated(d$chance))

roc_of <- function(score) pROC::roc(d$y, d[[score]], levels = c(0, 1), direction = "<", quiet = TRUE)
rocr <- function(score, measure) ROCR::performance(ROCR::prediction(d[[score]], d$y), measure)@y.values[[1]]
tenths <- ceiling(nrow(d) * (1:10) / 10)

ranking <- function(score) {
  # A straight line between two cutoffs is the mean over all orders of the tied rows.
  capture <- approx(rocr(score, "rpp"), rocr(score, "tpr"), tenths / nrow(d))$y
  best <- pROC::coords(roc_of(score), "best", best.method = "youden")
  list(
    auc = rocr(score, "auc"),
    auc_95 = as.numeric(pROC::ci.auc(roc_of(score), method = "delong"))[c(1, 3)],
    auc_80 = as.numeric(pROC::ci.auc(roc_of(score), conf.level = 0.8, method = "delong"))[c(1, 3)],
    ks = unname(suppressWarnings(ks.test(d[d$y == 1, score], d[d$y == 0, score], exact = FALSE))$statistic),
    # pROC puts its threshold halfway between two scores.
    ks_score = min(d[d[[score]] > best$threshold, score]),
    lift_table = list(n = tenths, capture = capture, lift = capture / (tenths / nrow(d)))
  )
}

curves <- function(score) {
  measures <- c(fpr = "fpr", tpr = "tpr", precision = "prec", f1 = "f", lift = "lift", selected = "rpp")
  # ROCR's first cutoff selects nothing.
  lapply(measures, function(measure) rocr(score, measure)[-1])
}

paired <- function(first, second) {
  test <- pROC::roc.test(roc_of(second), roc_of(first), method = "delong", paired = TRUE)
  list(
    first = first, second = second, difference = unname(test$estimate[1] - test$estimate[2]),
    interval = as.numeric(test$conf.int), p_value = test$p.value
  )
}

deciles <- function() {
  ranked <- d[order(-d$chance), ]
  group <- rep(1:10, diff(c(0, tenths)))
  by_group <- function(values, f) as.numeric(tapply(values, group, f))
  list(
    n = by_group(ranked$y, length), outcome_mean = by_group(ranked$y, mean), score_mean = by_group(ranked$chance, mean),
    score_min = by_group(ranked$chance, min), score_max = by_group(ranked$chance, max)
  )
}

logistic <- function(formula, w) {
  rows <- cbind(d, case_weight = w)
  suppressWarnings(glm(formula, binomial, rows, weights = case_weight, control = list(epsilon = 1e-13)))
}

recalibration <- function(w) {
  list(
    calibration_slope = unname(coef(logistic(y ~ qlogis(chance), w))[2]),
    calibration_intercept = unname(coef(logistic(y ~ offset(qlogis(chance)), w)))
  )
}

# A natural spline in the log-odds. Its knots are quantiles of an even mix of all rows and of the events.
smooth <- function(w, covariance, level) {
  scores <- sort(unique(d$rounded))
  mixed <- cumsum(tapply(w / sum(w) + w * d$y / sum(w * d$y), d$rounded, sum)) / 2
  knots <- qlogis(scores[findInterval(c(0.05, 0.35, 0.65, 0.95), mixed, left.open = TRUE) + 1])
  basis <- function(score) splines::ns(qlogis(score), knots = knots[2:3], Boundary.knots = knots[c(1, 4)])
  terms <- basis(d$rounded)
  fit <- logistic(y ~ terms, w)
  at <- seq(0.1, 0.7, 0.1)
  design <- cbind(1, basis(at))
  odds <- drop(design %*% coef(fit))
  half <- qnorm((1 + level) / 2) * sqrt(rowSums(design %*% covariance(fit) * design))
  list(score = at, outcome_mean = plogis(odds), low = plogis(odds - half), high = plogis(odds + half))
}

by_region <- function(interval) unname(lapply(split(d, d$region), function(rows) as.numeric(interval(rows))))

ones <- rep(1, nrow(d))
packages <- c("base", "pROC", "ROCR", "sandwich")
answers <- list(
  about = "R's answers for synthetic.csv, which is synthetic data. Written by answers.R.",
  versions = sapply(packages, function(name) format(packageVersion(name)), simplify = FALSE),
  counts = list(n = nrow(d), events = sum(d$y)),
  ranking = sapply(c("chance", "rounded", "grade"), ranking, simplify = FALSE),
  curves = sapply(c("rounded", "grade"), curves, simplify = FALSE),
  paired = list(paired("chance", "rounded"), paired("grade", "chance"), paired("rounded", "grade")),
  losses = list(brier = rocr("chance", "rmse")^2, log_loss = rocr("chance", "mxe")),
  deciles = deciles(),
  recalibration = list(unweighted = recalibration(ones), weighted = recalibration(d$w)),
  smooth = list(
    unweighted_95 = smooth(ones, vcov, 0.95),
    unweighted_80 = smooth(ones, vcov, 0.8),
    weighted_95 = smooth(d$w, sandwich::sandwich, 0.95)
  ),
  intervals = list(
    rate = by_region(function(rows) prop.test(sum(rows$y), nrow(rows), correct = FALSE)$conf.int),
    amount = by_region(function(rows) t.test(rows$amount)$conf.int),
    count = by_region(function(rows) poisson.test(sum(rows$claims), sum(rows$exposure))$conf.int)
  )
)
jsonlite::write_json(answers, "answers.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
