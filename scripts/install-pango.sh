#!/bin/sh
# WeasyPrint needs Pango. Installs it where that takes no password, and otherwise prints the line to run.
"$1" -c 'import weasyprint' >/dev/null 2>&1 && exit 0

if command -v apt-get >/dev/null; then
  install='apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0'
  if [ "$(id -u)" = 0 ]; then
    apt-get update -qq && $install -qq && exit 0
  elif sudo -n true 2>/dev/null; then
    sudo apt-get update -qq && sudo $install -qq && exit 0
  fi
  install="sudo $install"
elif command -v brew >/dev/null; then
  install='brew install pango'
  $install && exit 0
else
  install="your system's package manager, to install pango"
fi
echo "The PDF needs Pango; the HTML does not. Run: $install" >&2
