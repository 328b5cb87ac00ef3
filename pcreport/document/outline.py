"""Numbers for sections, tables and figures, and the references to them."""

import re
from collections import Counter
from string import ascii_uppercase

from markupsafe import Markup, escape

from pcreport.document.document import Exhibit

_REFERENCE = re.compile(r"<!--(ref|see|page) ([^>]*)-->")
_LINK = Markup('<a href="#{id}">{name}</a>')
_FORMS = {
    "ref": _LINK,
    "see": Markup(" (") + _LINK + Markup(")"),
    "page": Markup("""<a class="with-page" href="#{id}" style="--to: '#{id}'">{name}</a>"""),
}


class Outline:
    """Templates register what they print. A reference may come first, so it is resolved at the end."""

    def __init__(self) -> None:
        self.exhibits: dict[str, Exhibit] = {}
        self._counts: Counter[str] = Counter()
        self._section_kind = "Front"

    def start(self, kind: str) -> str:
        """From here on, sections are of this kind: `Section` or `Appendix`."""
        self._section_kind = kind
        return ""

    def register(self, kind: str, id: str, title: str, source: str = "") -> Exhibit:
        kind = self._section_kind if kind == "Section" else kind
        self._counts[kind] += 1
        count = self._counts[kind]
        rounds, letter = divmod(count - 1, len(ascii_uppercase))
        number = {"Front": "", "Appendix": ascii_uppercase[letter] * (rounds + 1)}.get(kind, str(count))
        self.exhibits[id] = Exhibit(id, kind, number, escape(title).striptags(), source)
        return self.exhibits[id]

    def sections(self) -> list[Exhibit]:
        return [exhibit for exhibit in self.exhibits.values() if exhibit.kind not in ("Table", "Figure")]

    def resolve(self, html: str) -> str:
        return _REFERENCE.sub(self._link, html)

    def _link(self, found: re.Match[str]) -> str:
        form, ids = found[1], found[2].split()
        target = next((self.exhibits[id] for id in ids if id in self.exhibits), None)
        if target is None:
            return "a part that this document leaves out" if form == "ref" else ""
        name = f"{target.kind}\u00a0{target.number}" if target.number else target.title
        return str(_FORMS[form].format(id=target.id, name=name))


def reference(form: str, *ids: str) -> Markup:
    """Stands for the first of these ids that the document turns out to have."""
    return Markup("<!--{} {}-->").format(form, " ".join(ids))
