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
  {% else %}It was fitted by maximum {{ "quasi-" if family.startswith("quasi") }}likelihood.{% endif %}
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
  {{ null_deviance | number(4) }} for {{ say("words.constant") }}
scores: >-
  A score’s coefficient describes a move of one unit along that component
  {%- if covariates or k > 1 %}, with the other {{ "terms" if covariates else "scores" }} fixed{% endif %}.
  {% if p > 1 %}Such a move changes all the inputs at once, in proportion to their weights; it is not a rise in any
  one of them.{% endif %}
transformed_response: >-
  The response is {{ response }}, so the coefficients, predictions and errors are on that scale and have no unit.
  {% if geometric %}Exponentiated, a difference is a ratio of geometric means; the mean itself is larger, and would
  need a gamma model with a log link.{% else %}Undoing the transform on a prediction does not give the mean.{% endif %}
tests_note: >-
  Wald tests that all of a covariate’s coefficients are zero, on the total covariance.
  {% if shapes.interactions %}The test of a variable in an interaction leaves that interaction in place, and so concerns
  only the other variable’s reference, zero or first knot.{% endif %}
  {% if terms.untested %}There are too few independent {{ say("words.units_of_analysis") }} to test
  {{ terms.untested | listing }}.{% endif %}
terms_note: >-
  On {{ say("words.scale") }}.
  {% if frozen %}The errors, intervals and tests come from a jackknife, and take the reused components as known.
  {% elif intervals == "total" %}The errors, intervals and tests are total ones: they allow for the estimation of the
  components. The fixed error, which most software prints, takes the components as known.
  {% elif intervals %}Intervals and tests take the components as known.
  {% else %}No covariance was given, so there are no intervals.{% endif %}
  {% for reference in coefficients.references %}{{ "The reference is " if loop.first }}“{{ reference.level }}” for
  {{ reference.label }}{{ "." if loop.last else "," }} {% endfor %}
  {{ say("factors.conditional") }}
  {% if terms.hidden %}{{ terms.hidden | counted("further term") }} are not shown.
  {{ say("words.in_full", name="terms") }}{% endif %}
replication: >-
  As a check on the arithmetic, statsmodels’ GLM fitted the same model to the same scores
  {%- if rows and rows < flow.used %}, and both programs used a seeded sample of {{ rows | counted("row") }}{% endif %}.
  {% if terms.replication_differs %}The largest difference in any coefficient is {{ terms.replicated | number(2) }}.
  {%- else %}Every coefficient agrees to within a thousandth of its standard error, or to rounding error.{% endif %}
