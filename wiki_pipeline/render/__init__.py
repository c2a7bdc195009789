"""Pages and question-answer pairs, rendered from claims.

The functions load on first use, so that a question which needs only `facts` imports no templates.
"""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from wiki_pipeline.render.entity_page import page_model
    from wiki_pipeline.render.files import page, pages

__all__ = ["page", "page_model", "pages"]
__getattr__ = lazy_loader.attach(__name__, submod_attrs={"files": ["page", "pages"], "entity_page": ["page_model"]})[0]
