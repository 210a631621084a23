"""Every operation, by id."""

from . import containers, external, inputs, models, runtimes, tensors, transforms
from .operation import DECLARED

AREAS = (tensors, external, containers, models, transforms, runtimes, inputs)
OPERATIONS = {
    operation.id: operation
    for area in AREAS
    for declaration, operation in DECLARED.items()
    if declaration.__module__ == area.__name__
}
