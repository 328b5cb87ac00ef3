"""Transforms and links as spreadsheet formulas."""

from pcreport.config.expressions import Call, Column, Node
from pcreport.config.schema import LinkName

LONGEST_FORMULA = 8_000
"""Excel's limit, less room for what is put round a transform."""

# Each result is bracketed or a function call: Excel reads -x^2 as (-x)^2, and x^y^z from the left.
_OPERATIONS = {
    "+": "({}+{})", "-": "({}-{})", "*": "({}*{})", "/": "({}/{})", "**": "POWER({},{})", "negate": "(-{})",
    "==": "(1*({}={}))", "!=": "(1*({}<>{}))", "<": "(1*({}<{}))", "<=": "(1*({}<={}))",
    ">": "(1*({}>{}))", ">=": "(1*({}>={}))", "not": "(1-{})", "missing": "(1*ISERROR({}))",
    "abs": "ABS({})", "ceil": "(-INT(-{}))", "floor": "INT({})", "exp": "EXP({})", "sqrt": "SQRT({})",
    "log": "LN({})", "log10": "LOG10({})", "log1p": "LN(1+{})", "log2": "LOG({},2)",
    "max": "MAX({},{})", "min": "MIN({},{})",
}  # fmt: skip

INVERSE_LINKS: dict[LinkName, str] = {
    "identity": "{0}",
    "log": "EXP({0})",
    "logit": "1/(1+EXP(-{0}))",
    "probit": "NORMSDIST({0})",
    "cloglog": "1-EXP(-EXP({0}))",
    "inverse": "IF({0}>0,1/{0},NA())",
    "inverse_squared": "IF({0}>0,1/SQRT({0}),NA())",
    "sqrt": "IF({0}>0,{0}*{0},NA())",
}


def formula_of(node: Node, cell: str) -> str:
    """A transform's tree, with x in the given cell."""
    if isinstance(node, Column):
        return cell
    if not isinstance(node, Call):
        return repr(float(node)).removesuffix(".0").upper()
    first, *others = parts = [formula_of(argument, cell) for argument in node.arguments]
    match node.operation:
        case "in":
            return f"SIGN({'+'.join(f'({first}={option})' for option in others)})"
        case "or":
            return f"SIGN({'+'.join(parts)})"
        case "and":
            return f"({'*'.join(parts)})"
    return _OPERATIONS[node.operation].format(*parts)
