# The regression on the scores.
form: >-
  {% if link == "identity" %}The model writes {{ say("words.outcome") }} as a sum
  {%- else %}On {{ say("words.scale") }}, the model writes {{ say("words.outcome") }} as a sum{% endif %}:
  an intercept, plus a coefficient times each score
  {%- if covariates %}, plus a term for each covariate{% endif %}
  {%- if roles.offset %}, plus {{ roles.offset }} as an offset{% endif %}.
  {% if given %}The coefficients are as given.
  {% elif family == "gaussian" and link == "identity" %}It was fitted by least squares.
  {% elif family in ("quasipoisson", "tweedie") %}It was fitted by quasi-likelihood.
  {% else %}It was fitted by maximum likelihood.{% endif %}
exposure: >-
  {% if counts %}its logarithm is an offset{% else %}it divides the response and weights the row{% endif %}
dispersion: >-
  {% if theta %}Variance = mean + mean² / {{ theta | number }}, estimated
  {% elif family in ("binomial", "poisson") %}Fixed at 1
  {%- if pearson_ratio %}; the Pearson statistic is {{ pearson_ratio | number }} times its degrees of freedom{% endif %}
  {% elif dispersion %}{{ dispersion | number }},
  {{ "the residual variance" if family == "gaussian" else "from the Pearson statistic" }}{% endif %}
deviance: >-
  {{ deviance | number(4) }} on {{ residual_df | count }} degrees of freedom, against
  {{ null_deviance | number(4) }} for a constant
scores: >-
  A score’s coefficient describes a move of one unit along that component
  {%- if covariates or k > 1 %}, with the other {{ "terms" if covariates else "scores" }} fixed{% endif %}.
  {% if p > 1 %}Such a move changes all the inputs at once, in proportion to their weights; it is not a rise in any
  one of them.{% endif %}
terms_note: >-
  On {{ say("words.scale") }}.
  {% if intervals %}Intervals and tests take the components as known
  {%- if roles.cluster and not given %}, and allow for the clusters{% endif %}.
  {% else %}No covariance was given, so there are no intervals.{% endif %}
  {% if terms.hidden %}{{ terms.hidden | counted("further term") }} are not shown.
  {{ say("words.in_full", name="terms") }}{% endif %}
replication: >-
  As a check on the arithmetic, statsmodels’ GLM fitted the same model to the same scores
  {%- if rows and rows < flow.used %}, and both programs used a seeded sample of {{ rows | counted("row") }}{% endif %}.
  The largest difference in any coefficient is {{ terms.replicated | number(2) }}.
