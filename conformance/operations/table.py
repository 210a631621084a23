"""Every operation, by id."""

from . import containers, external, models, runtimes, tensors
from .operation import DECLARED

AREAS = (tensors, external, containers, models, runtimes)
OPERATIONS = {
    operation.id: operation
    for area in AREAS
    for declaration, operation in DECLARED.items()
    if declaration.__module__ == area.__name__
}
