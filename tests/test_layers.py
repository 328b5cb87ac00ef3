"""Data flows one way: no stage imports a later one."""

import ast
import re
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pcreport

STAGES = [
    {
        "errors",
        "arrays",
        "disclosure",
        "frames",
        "console",
        "processes",
        "shortcuts",
        "sniffing",
        "templates",
    },
    {"config"},
    {"sources"},
    {"blocks"},
    {"design"},
    {"model"},
    {"fitting"},
    {"inference"},
    {"interpretation"},
    {"validation"},
    {"analysis"},
    {"figures"},
    {"document"},
    {"writers"},
    {"outputs"},
    {"pipeline", "notebook"},
    {"jobs"},
    {"cli"},
    {"__init__", "__main__"},
]
RANK = {name: rank for rank, names in enumerate(STAGES) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            modules = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from modules


def imported_stages(path):
    return (module.split(".")[1] for module in imports(path) if module.startswith("pcreport."))


def test_no_stage_imports_a_later_one():
    package = Path(pcreport.__file__).parent
    backward = [
        (str(path.relative_to(package)), imported)
        for path in package.rglob("*.py")
        for imported in imported_stages(path)
        if RANK[imported] > RANK[path.relative_to(package).parts[0].removesuffix(".py")]
    ]
    assert backward == []


def test_the_wheel_lists_every_package():
    root = Path(__file__).parents[1]
    listed = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(root).parts) for path in root.glob("pcreport/**/*.py")}
    assert set(listed) == found | {"pcreport.templates"}


def test_every_imported_package_is_declared():
    def canonical(requirement):
        return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0]).lower()

    root = Path(__file__).parents[1]
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    optional = project["optional-dependencies"]
    extras = [optional[name] for name in optional.keys() - {"dev", "benchmark"}]
    declared = {canonical(own) for group in (project["dependencies"], *extras) for own in group}
    imported = {name.split(".")[0] for path in root.glob("pcreport/**/*.py") for name in imports(path)}
    providers = {
        "PIL": "pillow",
        "docx": "python-docx",
        "markdown_it": "markdown-it-py",
        "ruamel": "ruamel.yaml",
    }
    undeclared = [
        name
        for name in imported - sys.stdlib_module_names - {"pcreport"}
        if canonical(providers.get(name, name)) not in declared
    ]
    assert undeclared == []


def test_no_class_name_is_used_twice():
    trees = [ast.parse(path.read_text("utf-8")) for path in Path(pcreport.__file__).parent.rglob("*.py")]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, uses in names.items() if uses > 1] == []


def test_no_pattern_repeats_a_group_possessively():
    """Python matches these wrongly before 3.11.5, and Debian 12 has 3.11.2."""
    for path in Path(pcreport.__file__).parent.rglob("*.py"):
        assert not re.search(r"(?<!\\)\)[*+?]\+", path.read_text("utf-8")), path
