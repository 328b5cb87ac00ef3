# The periodic review.
red: '{{ badge("Red", "red") }}'
amber: '{{ badge("Amber", "amber") }}'
green: '{{ badge("Green", "green") }}'
inconclusive: '{{ badge("Inconclusive", "grey") }}'
pending: '{{ badge("Pending", "grey") }}'
status: '{{ say("review." ~ status) }}'
area_quality: data quality
area_drift: drift
area_structure: structure
area_calibration: calibration
area_discrimination: discrimination
areas: >-
  {% for area in names %}{{ say("review.area_" ~ area) }}
  {{- "" if loop.last else " and " if loop.revindex == 2 else ", " }}{% endfor %}

# Page one.
verdict_red: '{{ say("review.headline") }}'
verdict_amber: '{{ say("review.headline") }}'
verdict_inconclusive: >-
  No breach of a limit is established in {{ period }}, but the checks on
  {{ say("review.areas", names=by_status.inconclusive) }} could not be settled.
verdict_green: >-
  {% set usual = kinds.values() | selectattr("reason", "eq", "within_noise") | list %}
  {% set fine = "no check shows a breach" if usual else "every check is within its limit" %}
  {% if not is_pending %}In {{ period }} {{ fine }}.
  {% elif latest %}On the inputs of {{ period }} and the outcomes of {{ latest.period }}, {{ fine }}.
  {% else %}On the inputs of {{ period }}, {{ fine }}. No outcomes are due yet.{% endif %}
span: '{{ "from " ~ first ~ " to " ~ last if periods > 1 else "in " ~ last }}'
headline: >-
  {% set breached = by_status.red + by_status.amber %}
  {% set moved = breached_kinds | select("in", ("psi", "shift", "off_pattern", "residual_variance", "angle")) | list %}
  {% set lost = breached_kinds | select("in", ("unusable_rows", "missing", "unseen_levels", "invalid")) | list %}
  {% set graver = segments.breaches | map(attribute="told") | map("first") | selectattr("check", "eq", "observed_expected")
  | selectattr("status", "eq", "red") | list if "observed_expected" in kinds and kinds.observed_expected.status != "red" else [] %}
  {% if graver %}{% set level = graver[0] %}
  For {{ level.place }}, {{ say("review.span", level) }} the {{ "earlier version" if latest.is_earlier_version else "model" }}
  expected {{ say("review.an_average") }} of {{ level.expected }}, and {{ level.observed }} was observed.
  {% if "observed_expected" in breached_kinds %}The whole book is amber, with {{ kinds.observed_expected.observed }}
  against {{ kinds.observed_expected.expected }}.{% endif %}
  {% elif "observed_expected" in breached_kinds %}{% set level = kinds.observed_expected %}
  {{ say("review.span", level) | sentence_case }} the {{ "earlier version" if latest.is_earlier_version else "model" }}
  expected {{ say("review.an_average") }} of {{ level.expected }}, and {{ level.observed }} was observed.
  {% elif breached_kinds or segments.breaches %}The {{ "model" if has_model else "analysis" }} is past its limits on
  {{ say("review.areas", names=breached) }}.
  {% else %}Earlier findings on {{ say("review.areas", names=breached) }} are still open.{% endif %}
  {% if "discrimination" in breached_kinds %}It {% if family == "gaussian" %}predicts single records
  {% else %}ranks the records{% endif %}
  {{ "less well than at development" if kinds.discrimination.current > 0 else "no better than a constant would" }}.
  {% endif %}
  {% if "repeated_file" in breached_kinds %}The data of {{ period }} repeats that of {{ repeats }}.{% endif %}
  {% if "mismatch" in breached_kinds %}Production’s predictions are
  {{ "missing" if unpredicted == 1 else "incomplete" if unpredicted == kinds.mismatch.value else "not the model’s" }}.{% endif %}
  {% if moved %}The data of {{ period }} has moved away from that of development:
  {% if drift and drift.breached %}{{ say("review.drifted", drift) }} drifted
  {%- if "off_pattern" in breached_kinds %}, and{% endif %}{% endif %}
  {%- if "off_pattern" in breached_kinds %} {{ say("review.share_of_rows", share=measures.off_pattern) }} unlike those that
  the {{ "model" if has_model else "analysis" }} was built on
  {%- elif not (drift and drift.breached) %}the inputs no longer vary together as they did{% endif %}.{% endif %}
  {% if lost and flow.unusable %}{{ measures.unusable_rows | percent }} of the rows could not be used.{% endif %}
  {% if segments.breaches %}The {{ "segments" if segments.breaches[1:] else "segment" }} {{ segments.breaches | map(attribute="place") | listing(2) }}
  {{ "is past its" if segments.breaches | length == 1 else "are past their" }} limits.{% endif %}
  {% if by_status.green | select("in", ("calibration", "discrimination")) | list | length == 2 %}Performance on the
  outcomes is within the limits.{% endif %}
context: >-
  {% if took_over == period %}<strong>This is the first period of a new version.</strong> The trend and the findings continue.
  {% elif took_over and latest and latest.is_earlier_version %}This version took over in {{ took_over }}.{% endif %}
  {% if gaps %}<strong>{{ say("review.gaps") }}</strong>{% endif %}
  {% if is_pending and latest %}{% if gaps %}Outcomes count once {{ policy.outcome_lag | counted("later period") }}
  {{ "has" if policy.outcome_lag == 1 else "have" }} been reviewed
  {%- else %}Outcomes take {{ policy.outcome_lag | counted("period") }} to mature{% endif %}, so performance is that of
  {{ latest.period }}{{ ", under the earlier version" if latest.is_earlier_version }}.{% endif %}
  {% if late and latest %}<strong>The outcomes of {{ late }} have not arrived.</strong>
  {{ "The latest are those of " ~ latest.period ~ "." if not is_pending }}{% endif %}
  {% if latest and latest.is_withdrawn %}<strong>The last delivery for {{ latest.period }} had no outcomes</strong>, so
  those of the one before stand.{% endif %}
  {% if scope %}This review covers {{ scope.label }} {{ scope.levels | map("quoted") | listing }}, and compares
  {{ "them with the same segments" if scope.levels[1:] else "it with the same segment" }} at development.{% endif %}
  {% if segments.rows and not segments.breaches %}No segment is past its limits.{% endif %}
  {% if flow.outside %}The model’s own filter left out {{ flow.outside | tally("row") }}.{% endif %}
  {% if set_aside %}The model’s own condition on {{ set_aside | listing }} was taken to have chosen
  development’s sample, and was not applied.{% endif %}
  {% if flow.in_sample %}<strong>It holds for {{ flow.in_sample | tally("row") }} here, which the model may have been built
  on.</strong>{% endif %}
gaps: >-
  The history lacks {% for gap in gaps %}{{ gap.missing | counted("period") }} between {{ gap.after }} and {{ gap.before }}
  {{- "." if loop.last else ", and " if loop.revindex == 2 else ", " }}{% endfor %}
an_average: >-
  {{ "an event rate" if family == "binomial" else "a rate" if roles.exposure else "an average" }}
  {{ response if response_transform }}
drifted: >-
  {% if breached == total > 1 %}all {{ total | counted("variable") }} have
  {%- else %}{{ breached | count }} of {{ total | count }} variables {{ "has" if breached == 1 else "have" }}{% endif %}
share_of_rows: '{{ "all the rows are" if share == 1 else share | percent(1 if share < 0.2 else 0) ~ " of the rows are" }}'
override: >-
  {% set changed = limits | selectattr("overridden") | list %}
  {% if changed %}This review overrides {{ changed | length | counted("limit") }} that
  {{ "was" if changed | length == 1 else "were" }} frozen with the model{{ see("table-limits") }}.
  {% for row in changed[:3] %}{{ say("review.limit_" ~ row.name) }}: {{ row.applied | join(" and ") }}, in place of
  {{ row.frozen | join(" and ") }}. {% endfor %}{% endif %}
  {% if overridden_policy %}This review sets {{ overridden_policy | map("replace", "_", " ") | map("quoted") | listing }}
  otherwise than was frozen with the model{{ see("limits") }}.{% endif %}
key_rows: >-
  {{ "row" if measures.rows == 1 else "rows" }} in {{ period }}
  {%- if outcomes and measures.rows_with_outcome < measures.rows %}, of which
  {{ measures.rows_with_outcome | count }} have an outcome{% endif %}
  {%- if flow.unusable %}; {{ flow.unusable | count }} more could not be used{% endif %}
key_ratio: '{{ "observed / expected" if latest.is_ratio else "observed less expected, in SDs," }} in {{ latest.period }}'
key_ranking: >-
  {{ ranking }} in {{ latest.period }}{% if baseline is not none %}, against {{ baseline | fixed }} at development{% endif %}
found: >-
  {% for kind in told %}
  {% if kind.reason == "breach" %}{{ say("review.says_" ~ kind.check, kind) }} {{ say("review.pooled", kind) }}
  {% elif kind.reason == "within_noise" %}{{ say("review.unsure", kind) }} {{ say("review.pooled", kind) }}
  {% else %}{{ say("review.why_" ~ kind.reason, kind) }}{% endif %}
  {% else %}{% if is_checked %}{{ "Over the whole book:" if places }} {{ say("review.fine_" ~ area) }}
  {% elif not carried %}As issued for that period.{% endif %}{% endfor %}
  {% if area == "calibration" and latest and latest.unscored and "unscored_outcomes" not in breached_kinds %}
  {{ say("review.unscored", latest.unscored) }}{% endif %}
  {% if places %}The {{ "segments" if places[1:] else "segment" }} {{ places | listing(3) }} {{ "is" if places | length == 1 else "are" }} past the limit.{% endif %}
  {% if carried %}In this area, {{ carried.count | counted("finding") }} from {{ carried.since }}
  {{ "has no new breach, but is" if carried.count == 1 else "onwards have no new breach, but are" }} still open.{% endif %}
pooled: '{% if periods > 1 %}This pools {{ periods | counted("period") }}, from {{ first }}.{% endif %}'
unsure: >-
  {{ say("review.check_" ~ check) }}{% if subject != "all" %}
  ({{ (labels + scores + ["the prediction"] * prediction) | listing(2) }}){% endif %}
  {%- if check in ("observed_expected", "calibration_slope", "discrimination") %} at {{ current | fixed }}
  {%- elif check in ("psi", "shift") %} at {{ value | fixed }}{% elif check == "off_pattern" %} at {{ value | percent(1) }}{% endif %}:
  past the limit, but by no more than {{ say("review.noise") }} could explain.
noise: '{{ "the variation between periods" if in_time else "sampling noise" }}'
unscored: >-
  The {{ rows | tally("row") }} that could not be scored had {{ say("review.an_average") }} of {{ rates[0] }}, against
  {{ rates[1] }} in the rest.
segment: >-
  {% for kind in told %}{% if kind.check == "observed_expected" %}{{ say("review.span", kind) | sentence_case }} the model
  expected {{ say("review.an_average") }} of {{ kind.expected }}, and {{ kind.observed }} was observed
  ({{ kind.rows | tally("row") }}).{% else %}{{ say("review.says_" ~ kind.check, kind) }}{% endif %} {% endfor %}
more_segments: >-
  Also {{ segments.breaches[3:] | map(attribute="place") | listing(8) }}{{ see("table-segments") }}.
# So that no sentence starts with a name in lower case.
variables: '{% if names and names[0][:1] is lower %}The {{ "variables" if names[1:] else "variable" }}{% endif %}'
says_repeated_file: All or nearly all of the rows have the inputs that were reviewed as {{ repeats }}.
says_repeated_rows: >-
  {{ say("review.share_of_rows", share=current) | sentence_case }} identical to another, where
  {{ baseline | percent }} would be by chance.
says_volume: The period has {{ current | tally("row") }}, where recent ones had about {{ baseline | count }}.
says_mismatch: >-
  {% if unpredicted %}Production’s prediction is missing in
  {{ "every row" if unpredicted == 1 else unpredicted | percent ~ " of the rows" }} that the model can score.{% endif %}
  {% if value > unpredicted %}{{ "It" if unpredicted else "Production’s prediction" }} differs from the model’s in
  {{ "every row" if value - unpredicted == 1 else (value - unpredicted) | percent ~ " of the rows" }},
  and averages {{ theirs }} against {{ ours }}.{% endif %}
says_unscored_outcomes: >-
  {% if periods == 1 and latest.unscored %}{{ say("review.unscored", latest.unscored) }}{% else %}The rows that could not be scored had
  {{ say("review.an_average") }} of {{ theirs }}, against {{ ours }} in the rest.{% endif %}
says_shift: >-
  The mean of {{ label }} is {{ value | fixed(1) }} SDs {{ "above" if current > 0 else "below" }} that of development
  (limit {{ limit | plain }}){% if labels[1:] %}; {{ labels[1:] | listing(2) }} also passed the limit{% endif %}.
says_unusable_rows: >-
  {{ current | percent }} of the rows could not be used, against {{ baseline | percent }} at development.
says_missing: >-
  {{ "The variable" if label[:1] is lower }} {{ label }} is missing in {{ current | percent }} of the rows, against {{ baseline | percent }} at development
  {%- if labels[1:] %}; {{ labels[1:] | listing(2) }} also passed the limit{% endif %}.
says_unseen_levels: >-
  In {{ current | percent }} of the rows, {{ label }} has a level that the model has never seen
  {%- if labels[1:] %}; {{ labels[1:] | listing(2) }} also passed the limit{% endif %}.
says_invalid: >-
  In {{ current | percent }} of the rows, {{ label }} has a value that the model can’t take
  {%- if labels[1:] %}; {{ labels[1:] | listing(2) }} also passed the limit{% endif %}.
says_out_of_range: >-
  {{ "The variable" if label[:1] is lower }} {{ label }} lies outside the range of development in {{ "every row" if current == 1 else current | percent ~ " of the rows" }}
  {{- ", so the model is extrapolating" if has_model }}
  {%- if labels[1:] %}; {{ labels[1:] | listing(2) }} also passed the limit{% endif %}.
says_psi: >-
  {% set derived = [scores | length | counted("component score")] * (scores | length > 0) + ["the prediction"] * prediction %}
  {% if labels %}{{ say("review.variables", names=labels) }} {{ labels | listing(3) }} {{ "is" if labels | length == 1 else "are" }} no longer distributed as at
  development (stability index {{ "up to " if labels[1:] }}{{ value | fixed }}; limit {{ limit | fixed }}).
  {% if derived %}The shift carries into {{ derived | listing }}.{% endif %}
  {% else %}No single variable is past its limit, but the distribution of {{ derived | listing }} has shifted
  (stability index {{ value | fixed }}; limit {{ limit | fixed }}).{% endif %}
says_off_pattern: >-
  {{ say("review.share_of_rows", share=current) | sentence_case }} unlike those of development
  (limit {{ limit | percent }}).
says_residual_variance: >-
  {{ say("review.variables", names=labels) }} {{ labels | listing(2) }} no longer {{ "moves" if labels | length == 1 else "move" }} with the other inputs as before.
says_angle: >-
  The components have turned by {{ value | fixed(0) }}° (limit {{ limit | plain }}°).
says_observed_expected: >-
  {% set usual = baseline - (1 if is_ratio else 0) %}
  {% if usual | abs > 0.005 %}{{ say("review.check_observed_expected") }} is {{ current | fixed }}, against
  {{ baseline | fixed }} for the same rows at development.
  {% elif not is_ratio %}Outcomes average {{ value | fixed }} SDs {{ "above" if current > 0 else "below" }} the
  predictions (limit {{ limit | fixed }}).
  {% elif current >= 2 %}Outcomes are {{ current | fixed(1) }} times what the model expected (limit
  {{ (1 + limit) | fixed }}).
  {% else %}Outcomes are {{ value | percent }} {{ "above" if current > 1 else "below" }} what the model expected (limit
  {{ limit | percent }}).{% endif %}
says_calibration_slope: >-
  {% if current < 0 %}The outcomes no longer rise with the predictions
  {% else %}The predictions are {{ "more" if current < 1 else "less" }} spread out than the outcomes bear out{% endif %}
  (slope {{ current | fixed }}, against {{ baseline | fixed }} {{ "at development" if development and development.scheme else "if calibrated" }}).
says_discrimination: >-
  The model {{ "accounts for less of the variation" if family == "gaussian" else "ranks the records less well" }}: its
  {{ ranking }} fell from {{ baseline | fixed }} to {{ current | fixed }}
  {%- if current <= 0 %}, which is no better than {{ "a constant" if family == "gaussian" else "chance" }}
  {%- else %}, by {{ value | percent }} (limit {{ limit | percent }}){% endif %}.
fine_quality: >-
  {% if faults.total %}Missing, unusable and out-of-range values are within {{ say("review.bounds") }}.
  {% else %}No input is missing, unusable or out of range.{% endif %}
  {% if "mismatch" in kinds %}Production’s predictions match the model’s
  {{- ", in all but a share of rows that is within the limit" if kinds.mismatch.value }}.{% endif %}
bounds: '{{ "their limits or the variation between periods" if in_time else "their limits" }}'
usual: >-
  {% if reason == "within_noise" %}That is past the limit, but within {{ say("review.noise") }}.{% endif %}
  {{ say("review.pooled", periods=periods, first=first) }}
fine_drift: >-
  {% set worst = kinds.psi if "psi" in kinds else kinds.shift %}
  {% if "psi" not in kinds %}The largest move in a mean is {{ worst.value | fixed(1) }} SDs, in {{ worst.label }}.
  {{ say("review.usual", worst) }}
  {% elif measures.psi <= worst.limit %}The largest stability index is
  {{ measures.psi | fixed(3 if measures.psi < 0.01 else 2) }}, within the limit of {{ worst.limit | fixed }}.
  {% else %}The largest stability index is {{ measures.psi | fixed }}, which is past the limit of {{ worst.limit | fixed }} but
  within {{ say("review.noise") }}{{ "" if in_time else "; pooled with earlier periods, none shows a breach" }}.{% endif %}
fine_structure: >-
  {% if measures.rows == 1 and measures.off_pattern %}No change in structure is established. The period’s one row lies outside
  development’s usual pattern, as a single row can by chance.
  {% elif measures.rows == 1 %}The period’s one row fits the pattern of development.
  {% else %}{{ measures.off_pattern | percent(1) }} of the rows are unlike those of development.
  {% if measures.off_pattern > kinds.off_pattern.limit %}That is within {{ say("review.noise") }}.{% endif %}{% endif %}
  {% if measures.angle is not none %}The components have turned by {{ measures.angle | fixed(0) }}°
  {{- ", which is within sampling noise" if measures.angle > kinds.angle.limit }}.{% endif %}
fine_calibration: >-
  {% set level = kinds.observed_expected %}
  {% if level.periods > 1 %}{{ level.last }} alone could not decide this check, so it pools
  {{ level.periods | counted("period") }}, from {{ level.first }}. Over these the{% else %}The{% endif %}
  model expected {{ say("review.an_average") }} of {{ level.expected }}, and {{ level.observed }} was observed
  {%- if level.periods > 1 and level.is_ratio %}, a ratio of {{ level.current | fixed }}{% endif %}.
  {{ say("review.usual", reason=level.reason, periods=1, first=level.first) }}
fine_discrimination: >-
  The {{ ranking }} is {{ kinds.discrimination.current | fixed }}, against
  {{ kinds.discrimination.baseline | fixed }} at development. {{ say("review.usual", kinds.discrimination) }}
why_pending: Outcomes take {{ policy.outcome_lag | counted("period") }} to mature, and none is due yet.
why_withdrawn: The outcomes were withdrawn, so this can’t be green.
why_incomplete: >-
  Too many of the outcomes that are due are missing for this to be green. Those that came show no breach.
why_no_predictions: Production’s predictions came with the period before, and not with this one.
why_text_predictions: >-
  The column of production’s predictions holds text, so they can’t be compared with the model’s.
why_like_earlier: >-
  Most of the rows were already reviewed as {{ repeats }}. The file may have been sent again, or the same records may recur.
why_like_development: >-
  Most of the rows are the same as those of development, so they are no test of the model on new data.
why_few_rows: >-
  There is too little data to judge: these checks need {{ fewest.rows }} usable rows
  {%- if roles.cluster %} in at least {{ fewest.clusters }} clusters{% endif %}.
why_few_events: >-
  There are fewer than {{ fewest.events }} events{{ " or non-events" if family == "binomial" }}, which is too few to judge.
why_no_outcomes: >-
  {% if response %}There are no outcomes yet: no usable row has a value of {{ response }}.
  {% else %}The model names no response, so there are no outcomes to check.{% endif %}
why_no_baseline: The model file has no figures from development to compare with.
why_one_bin: >-
  The model file has a single bin for {{ label }}, so a shift in it can’t be measured. Build the model again
  with this release, which may give it more.
why_weak_baseline: >-
  The {{ ranking }} at development was not clearly above zero, so a fall from it can’t be measured.
why_little_variation: The rows vary too little for every check to be made.
moved: >-
  {% if not has_model %}These inputs’ means moved most since development, in standard deviations:
  {% else %}{% if means %}The average prediction is {{ means[1] }}, against {{ means[0] }} at
  development. On {{ say("words.scale") }}, where the variables’ parts add up, the change is {{ total | signed }}.
  {% else %}On {{ say("words.scale") }}, the average prediction differs by {{ total | signed }} from that at the model’s
  own means.{% endif %}
  These have the largest parts{{ see("figure-contributions") }}:{% endif %}
mover: >-
  {% if transform and shift_sd is not none %}The mean of {{ transform }}, which the {{ "model" if has_model else "analysis" }} uses,
  {{ "rose" if shift_sd > 0 else "fell" }} by {{ shift_sd | abs | fixed }} SD
  {%- if rose is not none %}; the plain mean {{ "rose" if rose else "fell" }} from {{ before | symbol(own_unit) }} to
  {{ after | unit(own_unit) }}{% endif %}.
  {% elif rose is not none %}{% if category_level %}The share of “{{ category_level }}”{% else %}The mean{% endif %}
  {{ "rose" if rose else "fell" }} from {{ before | symbol(own_unit) }} to {{ after | unit(own_unit) }}.{% endif %}
  {% if has_model %}Its part is {{ part | signed }}.{% elif not transform %}That is {{ shift_sd | fixed | signed }} SD.{% endif %}
mend_feed: >-
  {% if "repeated_file" in breached_kinds %}The right data for {{ period }} should be obtained and reviewed in place of this delivery.{% endif %}
  {% if "mismatch" in breached_kinds %}Production’s scoring, or the extract of it, should be traced and corrected.{% endif %}
conclusion_red: >-
  {% if by_status.red == ["quality"] %}The data needs correcting or explaining before this period’s results are relied on.
  {% elif has_model %}The owner should decide whether to recalibrate, refit or restrict the model before its predictions
  are relied on further.
  {% else %}The owner should decide whether to estimate the components again before their scores are relied on further.{% endif %}
conclusion_amber: The owner should look into each breach and record a response before the next review.
conclusion_inconclusive: >-
  This is not a pass. {% if repeats or ("mismatch" in kinds and kinds.mismatch.reason == "text_predictions") %}Check the delivery with its supplier.
  {%- else %}Review again {{ "when the outcomes are known" if has_model and response and late else "with more data" }}.{% endif %}
conclusion_green: These checks call for no new action. That is not an approval of the {{ "model" if has_model else "analysis" }}.
states: >-
  {% set counts = [new and new | count ~ " new", continuing and continuing | count ~ " continuing",
  closed and closed | count ~ " closed"] | select | list %}
  {% if counts %}Findings: {{ counts | listing }}{{ see("findings") }}.{% endif %}
action: >-
  <strong>{{ owner or "No owner yet" }}</strong>, for {{ count | counted("finding") }} on
  {{ say("review.areas", names=areas) }}{% if action %}: {{ action | truncate(240) | trim(".") }}{% endif %}.
  {% if due %}Due {{ say("review.due", due=due, overdue=overdue) }}.{% endif %}
more_actions: '{{ ref("findings") }} has {{ more_actions | counted("further action") }}.'
due: >-
  {{ due or "" }}{% if overdue %} {{ badge("(overdue)", "red") }}{% endif %}

# The body.
check_repeated_file: Repeated file
check_repeated_rows: Repeated rows
check_volume: Jump in volume
check_mismatch: Production’s predictions
check_shift: Move in the mean
check_unscored_outcomes: Outcomes of unscored rows
check_unusable_rows: Unusable rows
check_missing: Missing values
check_unseen_levels: Unseen levels
check_invalid: Impossible values
check_out_of_range: Values out of range
check_psi: Drift
check_off_pattern: Rows off the pattern
check_residual_variance: Variance off the components
check_angle: Angle between components
check_observed_expected: >-
  {{ "Observed less expected" if latest and not latest.is_ratio else "Observed / expected" }}
check_calibration_slope: Calibration slope
check_discrimination: '{{ ranking }}'
flow: >-
  The period has {{ offered | tally("row") }}
  {%- if unusable or empty %}, of which {% if unusable %}{{ unusable | count }} could not be used{% endif %}
  {{- " and " if unusable and empty }}{% if empty %}{{ empty | count }} carry no exposure or weight{% endif %}
  {%- elif offered > 1 %}, and all could be used{% endif %}.
  {% if roles.sampling_weights %}Distributions, means and performance are weighted by {{ roles.sampling_weights }}; counts of
  rows and of faults are not.{% endif %}
  {% if roles.frequency %}With their frequencies, the usable ones stand for {{ measures.rows | count }}.{% endif %}
  {% if development %}{{ "It is" if offered == 1 else "They are" }} compared with the {{ development.rows | tally("row") }} of development.{% endif %}
feed: >-
  {% set fine = [["repeated_file", "is no repeat of an earlier file"], ["repeated_rows", "has no excess of identical rows"],
  ["volume", "is of about the usual size"]] %}{% set found = namespace(all=[]) %}
  {% for name, words in fine if name in kinds and kinds[name].reason in ("within_limit", "small_shift") and previous %}
  {% set found.all = found.all + [words] %}{% endfor %}
  {% if found.all %}The delivery {{ found.all | listing }}.{% endif %}
  {% for name in ("repeated_file", "repeated_rows", "volume", "mismatch") if name in breached_kinds %}
  {{ say("review.says_" ~ name, kinds[name]) }}{% endfor %}
no_faults: No input is missing, has an unseen level or lies outside the range seen at development.
unseen: >-
  {% if unseen %}The commonest unseen levels are
  {% for row in unseen %}“{{ row.level | truncate(60) }}” in {{ row.label }} ({{ row.rows | tally("row") }})
  {{- "." if loop.last else " and " if loop.revindex == 2 else ", " }}{% endfor %}{% endif %}
quality_note: >-
  A row with {{ "a missing level" if imputes else "a missing value" }}, an unseen level or an impossible value is left
  out of the other checks{{ "; a missing number counts as its mean at development" if imputes }}. A row out of range stays in.
  {% if total > rows | length %}{{ say("words.in_full", name="quality") }}{% endif %}
drift: >-
  {% if "psi" in kinds %}The population stability index (PSI) compares the share of rows in each bin with its share at
  development, and is 0 when they match.{% endif %} In {{ period }}, {{ say("review.drifted", drift) if breached else "no variable has" }} moved past both the
  limit and {{ say("review.noise") }}.
  {% if small_shifts %}{{ say("review.variables", names=small_shifts) }} {{ small_shifts | listing(4) }} shifted by more than noise, but stayed within the limit.{% endif %}
drift_label: >-
  {{ label }}{% if category_level %} (“{{ category_level }}”){% elif own_unit %} ({{ own_unit }}){% endif %}
drift_note: >-
  A shift in SDs is taken after any transform. A category shows the level whose share moved most.
  {{ "Where this period alone could not decide, the status and the PSI pool earlier ones." if (variables + derived) | selectattr("periods", "gt", 1) | list }}
  {% if hidden %}{{ hidden | counted("further row") | sentence_case }}, none worse, are left out.
  {{ say("words.in_full", name="checks") }}{% endif %}
distributions_alt: The share of rows in each bin of {{ labels | listing }}, at development and in this period.
distributions_note: >-
  A number’s bins were cut near the deciles of development, so they differ in width, and the outer two are open-ended.
contributions: >-
  The model adds up one part for each variable, on {{ say("words.scale") }}. The change of {{ total | signed }} in the
  average of that sum therefore splits exactly: each variable’s part is its frozen coefficient times the move in its mean.
contributions_alt: The parts of {{ labels | listing(4) }} in the change of the average linear predictor, and their total.
contributions_note: >-
  This accounts for the model’s predictions. It says nothing of why the outcomes changed, and inputs that share a component
  share its coefficient.
angles: >-
  {{ "A component" if k == 1 else "Components" }} estimated afresh from this period {{ "lies" if k == 1 else "lie" }} at
  {{ "an angle" if k == 1 else "principal angles" }} of
  {% for angle in angles[:6] %}{{ angle | fixed(1) }}°{{ "" if loop.last else " and " if loop.revindex == 2 else ", " }}{% endfor %}
  {{ "(the largest six)" if angles[6:] }} to the frozen {{ "one" if k == 1 else "ones" }}. At 0° they describe the same
  patterns, whatever their signs and order; at 90° one pattern has been replaced by another.
beyond_t2: Far out along the components (T²)
beyond_q: Far from the components (Q)
beyond_range: Outside a variable’s range
beyond_any: Off the pattern in any of these ways
pattern_note: Far means past the 99th percentile of the development rows.
residuals_note: >-
  An input’s variance off the retained components grows when it stops moving with the others, even if its own
  distribution is unchanged.{% if hidden %} {{ say("words.in_full", name="checks") }}{% endif %}
outcomes: >-
  The frozen model predicts {{ say("words.outcome") }}. On the
  {{ "one row" if measures.rows_with_outcome == 1 else measures.rows_with_outcome | tally("row") }} with an outcome it expected {{ say("review.an_average") }} of {{ expected }}, and {{ observed }} was observed.
  {% if measures.rows_with_outcome < measures.rows %}The other {{ (measures.rows - measures.rows_with_outcome) | tally("row") }}
  have no usable outcome; if the outcomes known first are not typical, these figures will change.{% endif %}
judged_level: >-
  {{ say("review.check_observed_expected") }} {{ say("review.span", kinds.observed_expected) }} is
  {{ kinds.observed_expected.current | fixed }}, and that check is {{ kinds.observed_expected.status }}.
  One row can’t show a calibration slope or a ranking.
performance_note: >-
  {% if development and development.scheme %}The development figures are
  {{ {"folds": "cross-validated", "forward": "from forward validation", "holdout": "from the holdout", "given": "from the data supplied with the model"}[development.scheme] }}.{% endif %}
  {{ "The Gini is twice the AUC, less 1." if family == "binomial" }} {{ say("validation.about_calibration_slope") }}
calibration_note: >-
  The rows of {{ period }}, in bins of the prediction. Bars are {{ level }} intervals for the observed value; calibrated
  predictions lie near the diagonal.
segments: >-
  {{ segments.breaches | length | count }} of the {{ segments.rows | length | tally("segment") }}
  {{ "is past its" if segments.breaches | length == 1 else "are past their" }} limits. The PSI is that of {{ period }}
  {%- if latest %}, and the outcomes are those of {{ latest.period }}, pooled with earlier periods where it could not
  decide alone{% endif %}.
segments_note: >-
  A segment that is too small to settle does not hold back the status. Drift in the whole book is not repeated here.
  {% if segments.rows[20:] %}{{ say("words.in_full", name="checks") }}{% endif %}
challenger: >-
  The challenger keeps the frozen components and fits {{ "their" if holds_covariates else "the" }} coefficients again to
  {{ period }}. It plays no part in the status.
  {% if holds_covariates %}The covariates could not be estimated from these rows, and keep their frozen coefficients.{% endif %}
  In this period it explains {{ explained[1] | percent(1) }} of the deviance, where the frozen model
  {% if explained[0] > 0 %}explains {{ explained[0] | percent(1) }}{% else %}does no better than a constant{% endif %}. That
  flatters the challenger, which is judged on the rows that it was fitted to.
  {% if apart %}The two fits differ on {{ apart | listing(4) }} by more than their uncertainty, taking each term alone.
  {% else %}No term differs between the two fits by more than their uncertainty.{% endif %}
challenger_note: >-
  On {{ say("words.scale") }}. The intervals are the challenger’s, and take the components as known.
  {% if hidden %}{{ say("words.in_full", name="challenger_terms") }}{% endif %}
challenger_inputs_note: >-
  These re-express the component terms, and are not separately estimated. The largest differences come first.
  {% if inputs | length < p %}{{ say("words.in_full", name="challenger_coefficients") }}{% endif %}
no_challenger: >-
  The model’s terms have no finite, distinct estimates on this period’s rows alone, so there is no challenger.
grid_note: >-
  Each period’s own status, from the outcomes known when this report was issued.
  {% if grid | selectattr("is_new_version") | list %}A dagger marks the first period of a new version.{% endif %}
  {% if grid | selectattr("overridden") | list %}A star marks one with overridden limits.{% endif %}
trend_alt: '{{ labels | listing }} in each period, with their limits.'
trend_note: >-
  Each point is one period’s own. A point past a limit is a breach only if it is past {{ say("review.noise") }} too.
  {{ "The reference and the limits are the current version’s." if took_over }}

# The appendices.
finding: >-
  {{ say("review.check_" ~ check) }}{% if labels %}: {{ labels | listing(8) }}{% endif %}
  {%- if places %}, in {{ places | listing(4) }}{% endif %}
answer: >-
  {% if state == "closed" %}Closed in this period{% else %}{{ owner or "No owner yet" }}
  {%- if action %}: {{ action | trim(".") }}{% endif %}{{ "." if action or due }}
  {% if due %}Due {{ say("review.due", due=due, overdue=overdue) }}.{% endif %}{% endif %}
findings_note: >-
  A breach opens a finding, and only a green check closes it.
  {% if is_cut %}{{ say("words.in_full", name="findings") }}{% endif %}
method: >-
  Each check asks whether its measure is past the limit, and whether the difference from development is past sampling
  noise{{ ", allowing for the clusters of " ~ roles.cluster if roles.cluster }}
  {{- " and the variation between development’s periods" if in_time }}. Both make it amber or red. Past the limit but
  within noise, or with too little data, it is pooled with earlier periods, up to {{ policy.window | count }} in all, and is
  inconclusive if that does not decide it. A period that would breach by itself is never pooled into a pass.
  {% if policy.outcome_lag %}A period’s outcomes are pending until {{ policy.outcome_lag | counted("later period") }}
  {{ "has" if policy.outcome_lag == 1 else "have" }} been reviewed.{% endif %}
  {% if policy.segments %}The levels of {{ policy.segments | listing }} are also checked one by one.{% endif %}
  The noise tests are set for a chance of about 5% or less of any false alarm in a period. The model’s status is the worst of this
  period’s inputs, the latest matured outcomes and every open finding.
limit_shift: Move in a variable’s mean, in SDs
limit_volume: Change in the number of rows, as a factor
limit_repeated_rows: Rise in rows identical to another
limit_mismatch: Production’s predictions unlike the model’s
limit_psi: Stability index (PSI)
limit_missing: Rise in missing or unusable values
limit_off_pattern: Rows off the pattern or out of range
limit_residual_variance: Variance off the components, as a ratio
limit_angle: Largest principal angle, in degrees
limit_observed_expected: Gap between observed and expected
limit_calibration_slope: Growth in the calibration slope’s distance from 1
limit_discrimination: Relative fall in the {{ ranking or "Gini" }}
limit_source: >-
  {% if overridden %}{{ badge("Override", "amber") }} of {{ frozen | join(" and ") }}{% else %}Frozen with the model{% endif %}
superseded: Kept in this period’s folder, under superseded/

# The overview.
overview: >-
  {% set counts = namespace(all=[]) %}{% for name in ("red", "amber", "inconclusive", "green") %}
  {% set n = models | selectattr("status", "eq", name) | list | length %}
  {% set counts.all = counts.all + [n | count ~ (" is " if n == 1 else " are ") ~ name] * (n > 0) %}{% endfor %}
  {% set open = models | sum(attribute="open_findings") %}{% set overdue = models | sum(attribute="overdue_findings") %}
  Of {{ models | length | tally("model") }}, {{ counts.all | listing }}.
  {% if open %}{{ open | tally("finding") }} {{ "is" if open == 1 else "are" }} open, and
  {{ overdue | count if overdue else "none" }} {{ "are" if overdue > 1 else "is" }} overdue.{% else %}No finding is open.{% endif %}
overview_areas: >-
  {{ say("review.areas", names=areas) }}{% if is_overridden %} (settings overridden){% endif %}
overview_trend: >-
  {% for own in trend %}{{ "| " if own.is_new_version }}
  {{- badge(own.status[0] if own.is_pending else own.status[0] | upper, "grey" if own.status == "inconclusive" else own.status) }}
  {% endfor %}
overview_note: >-
  A model’s status is the worst of its latest inputs, its latest matured outcomes and its open findings. The trend gives up to
  {{ trend_periods }} periods, oldest first, as red (R), amber (A), inconclusive (I) or green (G). A small letter is a period whose
  outcomes are pending, and a bar marks a new version. Under the latest period is the day on which its report was issued.
overview_more: More are in the model’s latest report.
