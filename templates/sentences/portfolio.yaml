summary: >-
  Built: {{ built | count }} of {{ entries | length | count }}.
  {% if built < entries | length %}A config that was not built keeps its earlier output, if it had any.{% endif %}
built: Built
input_error: Input error
blocked: Blocked
failed: Failed
warnings: >-
  Warnings: {{ warnings | map("replace", "_", " ") | join(", ") }}.
