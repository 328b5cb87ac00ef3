"""The `review` section: policy limits, frozen with the model."""

from pcreport.config.base import Section


class ReviewSpec(Section):
    pass
