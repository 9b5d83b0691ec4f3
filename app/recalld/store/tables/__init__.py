"""The schema, one module for each part of the product.

Whatever is derived from a record or an owner has a cascading foreign key to it, so erasure needs no list of tables.
"""

from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy import MetaData

from recalld.store.tables.base import metadata


def whole_schema() -> MetaData:
    """Import every table module, and return the complete metadata."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return metadata
