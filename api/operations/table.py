"""All the operations, in the order of the reference."""

from api.operations.operation import Operation

OPERATIONS: tuple[Operation, ...] = ()
