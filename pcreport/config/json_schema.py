"""The config's JSON Schema, with which editors complete and check it."""

import json

from pcreport.config.schema import Settings


def schema_text() -> str:
    schema = Settings.model_json_schema() | {"title": "pcreport config"}
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"
