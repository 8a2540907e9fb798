# Draws synthetic.csv and panel.csv, and writes R's answers for them to answers.json, which test_against_r.py reads.
# The rows are synthetic: they describe nobody. Run `Rscript answers.R` in this folder, with pROC, ROCR, sandwich,
# mgcv and jsonlite installed.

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
    claims = rbinom(n, 1, 0.2 * exposure)
  )
}

# Loans of 1 to 12 months. Luck lasts within a loan and is shared within a month, and the true curve has a bend.
draw_panel <- function(loans = 400) {
  set.seed(2)
  months <- sample(12, loans, replace = TRUE)
  loan <- rep(seq_len(loans), months)
  month <- sequence(months)
  x <- rnorm(loans)[loan] + rnorm(length(loan), sd = 0.6)
  luck <- rnorm(loans)[loan] + rnorm(12, sd = 0.3)[month]
  data.frame(
    loan = loan, month = month, region = sample(c("east", "north", "south"), loans, replace = TRUE)[loan],
    chance = round(plogis(-1 + x), 5), rival = round(plogis(-1 + 0.7 * x + rnorm(length(x), sd = 0.7)), 5),
    y = rbinom(length(x), 1, plogis(-1 + x + 0.8 * sin(2 * x) + luck)), w = round(runif(length(x), 1, 3), 1)
  )
}

write.csv(draw_rows(), "synthetic.csv", row.names = FALSE, quote = FALSE)
write.csv(draw_panel(), "panel.csv", row.names = FALSE, quote = FALSE)
d <- read.csv("synthetic.csv")
panel <- read.csv("panel.csv")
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

slope_interval <- function() {
  fit <- logistic(y ~ qlogis(chance), rep(1, nrow(d)))
  variance <- max(vcov(fit)[2, 2], sandwich::sandwich(fit)[2, 2])
  unname(coef(fit)[2] + qnorm(c(0.025, 0.975)) * sqrt(variance))
}

# What geom_smooth draws for many rows, on the score's log-odds.
smooth <- function(rows, score) {
  rows$odds <- qlogis(rows[[score]])
  fit <- mgcv::gam(y ~ s(odds, bs = "cr", k = 20), binomial, rows, method = "REML")
  at <- unname(quantile(rows[[score]], seq(0.02, 0.98, 0.04)))
  found <- lapply(predict(fit, data.frame(odds = qlogis(at)), se.fit = TRUE), as.numeric)
  half <- qnorm(0.975) * found$se.fit
  list(score = at, outcome_mean = plogis(found$fit), low = plogis(found$fit - half), high = plogis(found$fit + half))
}

# Standard errors with G / (G - 1), and no other correction.
clustered <- function(fields, weighted) {
  rows <- transform(panel, case_weight = if (weighted) w else 1, odds = qlogis(chance))
  error <- function(fit, own) {
    one_way <- lapply(fields, function(field) sandwich::vcovCL(fit, own[field], type = "HC0"))
    variances <- sapply(c(one_way, list(sandwich::vcovCL(fit, own[fields], type = "HC0"))), function(v) tail(diag(v), 1))
    sqrt(max(variances))
  }
  gap_error <- function(own) {
    own$gap <- with(own, y - chance * sum(case_weight * y) / sum(case_weight * chance))
    error(lm(gap ~ 1, own, weights = case_weight), own)
  }
  fitted <- function(formula) {
    suppressWarnings(glm(formula, binomial, rows, weights = case_weight, control = list(epsilon = 1e-13)))
  }
  list(
    fields = I(fields), weighted = weighted,
    outcome_mean = error(lm(y ~ 1, rows, weights = case_weight), rows),
    actual_over_expected = gap_error(rows) / weighted.mean(rows$chance, rows$case_weight),
    calibration_slope = error(fitted(y ~ odds), rows),
    calibration_intercept = error(fitted(y ~ offset(odds)), rows),
    regions = unname(sapply(split(rows, rows$region), gap_error))
  )
}

by_region <- function(interval) unname(lapply(split(d, d$region), function(rows) as.numeric(interval(rows))))

ones <- rep(1, nrow(d))
packages <- c("base", "pROC", "ROCR", "sandwich", "mgcv")
answers <- list(
  about = "R's answers for synthetic.csv and panel.csv, which are synthetic data. Written by answers.R.",
  versions = sapply(packages, function(name) format(packageVersion(name)), simplify = FALSE),
  counts = list(n = nrow(d), events = sum(d$y)),
  ranking = sapply(c("chance", "rounded", "grade"), ranking, simplify = FALSE),
  curves = sapply(c("rounded", "grade"), curves, simplify = FALSE),
  paired = list(paired("chance", "rounded"), paired("grade", "chance"), paired("rounded", "grade")),
  losses = list(brier = rocr("chance", "rmse")^2, log_loss = rocr("chance", "mxe")),
  deciles = deciles(),
  recalibration = list(unweighted = recalibration(ones), weighted = recalibration(d$w)),
  slope_interval = slope_interval(),
  smooth = list(chance = smooth(d, "chance"), rounded = smooth(d, "rounded"), panel = smooth(panel, "chance")),
  clustered = list(
    clustered("loan", FALSE), clustered("loan", TRUE), clustered("month", FALSE), clustered(c("loan", "month"), FALSE)
  ),
  intervals = list(
    rate = by_region(function(rows) prop.test(sum(rows$claims), nrow(rows), correct = FALSE)$conf.int),
    signed = by_region(function(rows) t.test(rows$amount - rows$expected)$conf.int + mean(rows$expected) - 50),
    count = by_region(function(rows) poisson.test(sum(rows$claims), sum(rows$exposure))$conf.int)
  )
)
jsonlite::write_json(answers, "answers.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
