#!/usr/bin/env bash
# Installs from a wheel and from a git URL, and builds a report outside the checkout with each.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$checkout/examples" examples
git clone --quiet "$checkout" source
"${PYTHON:-python3}" -m venv venv
pip="venv/bin/python -m pip --quiet --disable-pip-version-check"
$pip wheel --no-deps --wheel-dir wheels ./source
rm -rf source

for package in wheels/*.whl "git+file://$checkout"; do
  $pip install "$package"
  venv/bin/pcreport build examples/diabetes.yaml --out built 2>log || { cat log; exit 1; }
  test -s built/report.html -a -s built/report.pdf
  echo "Built a report from $package"
  $pip uninstall --yes pcreport
  rm -r built
done
