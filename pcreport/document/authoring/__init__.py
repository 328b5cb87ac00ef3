"""What the author adds to a document: statements, their wording check, and the checklists."""

from pcreport.document.authoring.assemble import author_content, check_statements
from pcreport.document.authoring.content import AuthorContent

__all__ = ["AuthorContent", "author_content", "check_statements"]
